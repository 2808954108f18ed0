"""Downloads, from a hub of the tests' own and once from the real one."""

import hashlib
import os
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Event, Thread
from types import SimpleNamespace

import numpy as np
import pytest
from huggingface_hub import constants
from sklearn.datasets import load_sample_images

from infolens import InputError
from infolens.backbones.backbone import load_backbone
from infolens.backbones.embedding import embed
from infolens.backbones.hub import HubUnreachableError, backbone_folder
from infolens.core.progress import silent

NAME, COMMIT = "someone/model", "a" * 40


@pytest.fixture
def hub(tiny_backbone, tmp_path, monkeypatch):
    """Serves its `files`, unless it has a `refusal`: a status and the hub's code for the error."""
    files = {path.name: path.read_bytes() for path in Path(tiny_backbone).iterdir()}
    state = SimpleNamespace(files=files, refusal=None, absent="EntryNotFound", awake=Event())
    state.awake.set()

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            state.awake.wait()
            content = files.get(self.path.rpartition("/")[2], b"")
            status, code = state.refusal or ((200, "") if content else (404, state.absent))
            self.send_response_only(status)
            self.send_header("X-Error-Code", code)
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield state
        state.awake.set()
        server.shutdown()


@pytest.mark.parametrize("settings", ["preprocessor_config.json", "processor_config.json", None])
def test_a_downloaded_model_needs_no_network_whichever_files_it_lacks(hub, monkeypatch, settings):
    own = hub.files.pop("preprocessor_config.json")
    nested = settings == "processor_config.json"
    hub.files[settings] = b'{"image_processor": %b}' % own if nested else own
    first = load_backbone(NAME)
    assert (first.revision, bool(first.notes)) == (COMMIT, settings is None)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert load_backbone(NAME).digest == load_backbone(NAME, revision=COMMIT).digest == first.digest
    with pytest.raises(HubUnreachableError, match="HF_HUB_OFFLINE is set"):
        load_backbone(NAME, revision="b" * 40)


def test_a_mirror_that_gives_no_reason_for_its_404_will_do(hub, monkeypatch):
    hub.absent = ""
    online = backbone_folder(NAME, silent)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert backbone_folder(NAME, silent) == online


@pytest.mark.parametrize(
    ("refusal", "cause"),
    [
        ((401, "GatedRepo"), "is gated.*hf auth login"),
        ((403, "GatedRepo"), "is gated.*Accept its terms"),
        ((401, "RepoNotFound"), "Check the name"),
        ((404, "RevisionNotFound"), "this revision"),
        ((404, ""), "Check the name"),
        ((403, ""), "proxy.*403"),
        ((429, ""), "rate limit"),
        ((503, ""), "outage"),
    ],
)
def test_a_refusal_names_its_cause(hub, refusal, cause):
    hub.refusal = refusal
    with pytest.raises(InputError, match=cause):
        backbone_folder(NAME, silent)


def test_a_model_cache_that_cannot_be_written_is_named(hub, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "file" / "hub"))
    with pytest.raises(InputError, match=r"cannot be stored in .*file.*HF_HUB_CACHE"):
        backbone_folder(NAME, silent)


@pytest.mark.parametrize("file", ["config.json", "model.safetensors"])
def test_a_damaged_file_is_named_with_its_remedy(hub, file):
    hub.files[file] = hub.files[file][:-9]
    with pytest.raises(InputError, match=rf"{file}.*damaged.*Delete .*models--someone--model,"):
        backbone_folder(NAME, silent)
    [folder] = Path(constants.HF_HUB_CACHE).rglob(COMMIT + "/config.json")
    with pytest.raises(InputError, match=rf"{file}.*git lfs pull"):
        backbone_folder(str(folder.parent), silent)


def test_the_users_timeout_holds(hub, monkeypatch):
    hub.awake.clear()
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 0.05)
    with pytest.raises(HubUnreachableError, match="Timeout"):
        backbone_folder(NAME, silent)


def test_a_missing_folder_is_not_looked_for_on_the_hub():
    with pytest.raises(InputError, match="is not a folder"):
        backbone_folder("./no/such/folder", silent)


def test_a_real_backbone_is_announced_downloaded_and_then_found_offline(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", os.environ["USERS_HF_HUB_OFFLINE"] != "0")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    heard = []
    try:
        folder, _ = backbone_folder("microsoft/resnet-18", lambda *step: heard.append(step[-1]))
    except HubUnreachableError as error:
        pytest.skip(str(error))
    assert heard == ["Downloading microsoft/resnet-18 (47 MB). This happens once."]
    assert folder.is_relative_to(tmp_path)

    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    backbone = load_backbone("microsoft/resnet-18")
    temple, flower = load_sample_images().images
    likeness = np.corrcoef(embed(backbone, [temple, temple[:, ::-1], flower])[:, :512])
    assert likeness[0, 1] > 0.8 > 0.4 > likeness[0, 2]
