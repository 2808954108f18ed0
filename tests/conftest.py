import gc
import os
import tempfile
from pathlib import Path
from unittest.mock import patch

# Tests run in several processes at once, so each keeps to one thread.
os.environ.setdefault("OMP_NUM_THREADS", "1")

import pytest
from hypothesis import settings

# At its usual threshold, the collector walks the objects of the large libraries again and again.
gc.set_threshold(50_000)

settings.register_profile("quick", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("quick")

# No test finds a pretrained model unless it saves one, and none touches the user's caches. The one
# test that downloads a model first looks at whether the user had switched the hub off.
os.environ.setdefault("USERS_HF_HUB_OFFLINE", os.environ.get("HF_HUB_OFFLINE", "0"))
_CACHES = tempfile.TemporaryDirectory(prefix="infolens-tests-")
os.environ.update(
    HF_HUB_OFFLINE="1",
    HF_HUB_CACHE=f"{_CACHES.name}/hub",
    INFOLENS_CACHE=f"{_CACHES.name}/embeddings",
)


@pytest.fixture(scope="session", autouse=True)
def _no_bfloat16():
    """Embeddings are as exact on every processor, unless a test asks for bfloat16."""
    with patch("infolens.backbones.precision.gains_from_bfloat16", return_value=False):
        yield


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets; a test that asks for it skips where it is absent."""
    folder = Path(os.environ.get("INFOLENS_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(f"no public data sets in {folder}: set INFOLENS_DATA")
    return folder


@pytest.fixture(scope="session")
def tiny_backbone(tmp_path_factory):
    """The folder of a ResNet with a few thousand random weights, for images of 16 pixels."""
    from tests.backbones.tiny import save_resnet

    return str(save_resnet(tmp_path_factory.mktemp("backbones") / "tiny-resnet"))
