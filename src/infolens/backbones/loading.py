"""What loading any pretrained model takes, whether it reads images, text or sound."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from infolens.backbones.hub import CONFIG, processor_settings
from infolens.core.errors import InputError

_MOST_WEIGHTS_MISSING = 0.1


@contextmanager
def loading(name: str, wanted: str) -> Iterator[None]:
    """Keep transformers quiet, and explain its errors. `wanted` is "a vision model", say."""
    try:
        with _quiet_transformers():
            yield
    except InputError:
        raise
    except ImportError as error:  # Its text names the library, and how to install it.
        cause = " ".join(str(error).split())
        raise InputError(f"The backbone {name} needs another library. {cause}") from error
    except Exception as error:  # transformers raises errors of many types on files it cannot use.
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise InputError(
            f"The backbone {name} cannot be used: {cause}. Give {wanted} that transformers' "
            "AutoModel loads without code of its own."
        ) from error


def frozen_model(folder: Path, half: str = "") -> Any:
    """The model in `folder` or, if it has one of that name, only its `half`."""
    from transformers import AutoConfig, AutoModel

    config = AutoConfig.from_pretrained(folder, trust_remote_code=False, local_files_only=True)
    # timm saves the size of its head there, which transformers then passes to it a second time.
    (getattr(config, "model_args", None) or {}).pop("num_classes", None)
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(0)  # Any weight that the files lack is drawn at random.
        model, report = AutoModel.from_pretrained(
            folder,
            config=config,
            use_safetensors=True,
            trust_remote_code=False,
            local_files_only=True,
            dtype=torch.float32,
            output_loading_info=True,
        )
    # A classifier that was fine-tuned from such a model has no weights for the other half.
    prefix = f"{half}." if hasattr(model, half) else ""
    model = getattr(model, half, model)
    missing = [key for key in report["missing_keys"] if key.startswith(prefix)]
    if len(missing) > _MOST_WEIGHTS_MISSING * len(model.state_dict()):
        raise ValueError(f"its weights are not those of the model in its {CONFIG}")
    return model.eval().requires_grad_(False)


def digest_of(folder: Path) -> bytes:
    """A hash of a model's files, so that a changed model shares no cached embeddings."""
    digest = hashlib.sha256(json.dumps(processor_settings(folder), sort_keys=True).encode())
    for path in [folder / CONFIG, *sorted(folder.glob("*.safetensors"))]:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.digest()


@contextmanager
def _quiet_transformers() -> Iterator[None]:
    """Hide its progress bar, and its report that the model's old last layer goes unused."""
    from transformers.utils import logging

    log: Any = logging
    verbosity, bars = log.get_verbosity(), log.is_progress_bar_enabled()
    log.set_verbosity_error()
    log.disable_progress_bar()
    try:
        yield
    finally:
        log.set_verbosity(verbosity)
        if bars:
            log.enable_progress_bar()
