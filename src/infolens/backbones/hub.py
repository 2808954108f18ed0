"""From a backbone's name to a folder that holds its files, downloading them the first time."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from infolens.core.errors import InputError
from infolens.core.files import declare_inputs
from infolens.core.progress import Progress, announce

CONFIG, PREPROCESSOR = "config.json", "preprocessor_config.json"
_WEIGHTS, _SHARD_INDEX = "model.safetensors", "model.safetensors.index.json"
_SECONDS_FOR_AN_ANSWER = 5


class HubUnreachableError(InputError):
    """A backbone is not on this computer, and the hub does not answer."""


def backbone_folder(
    name: str, progress: Progress, revision: str | None = None
) -> tuple[Path, str | None]:
    """The folder `name`, or else the hub model's with its commit. A stored one needs no network."""
    folder, commit = Path(name).expanduser(), None
    if revision or not folder.is_dir():
        folder = _from_hub(name, revision, progress)
        commit = folder.name
    if not (folder / CONFIG).is_file():
        raise InputError(
            f"The backbone {name} has no {CONFIG}. Give a folder that save_pretrained wrote."
        )
    if not any(folder.glob("*.safetensors")):
        raise InputError(
            f"The backbone {name} has no weights in the safetensors format. Other formats can run "
            "code as they load, so they are never opened. Save the model again as safetensors."
        )
    declare_inputs([*folder.glob("*.safetensors"), folder / CONFIG, folder / PREPROCESSOR])
    return folder, commit


def read_settings(path: Path) -> dict[str, Any]:
    """One of a backbone's JSON files. A file that is absent has no settings."""
    try:
        return dict(json.loads(path.read_bytes())) if path.exists() else {}
    except (OSError, TypeError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {error}. Save the backbone again.") from error


def _from_hub(name: str, revision: str | None, progress: Progress) -> Path:
    config = _fetch(name, CONFIG, revision, progress)
    if config is None:
        raise InputError(f"The hub's {name} has no {CONFIG}, so transformers cannot load it.")
    # A stored file's folder is named after its commit. All the files must be of that commit.
    revision = config.parent.name
    if "pretrained_cfg" not in read_settings(config):  # timm keeps its normalisation there.
        _fetch(name, PREPROCESSOR, revision, progress)
    sharded = (config.parent / _SHARD_INDEX).exists()
    if sharded or _fetch(name, _WEIGHTS, revision, progress) is None:
        index = _fetch(name, _SHARD_INDEX, revision, progress)
        for shard in sorted(set(read_settings(index)["weight_map"].values())) if index else ():
            _fetch(name, shard, revision, progress)
    return config.parent


def _fetch(name: str, file: str, revision: str | None, progress: Progress) -> Path | None:
    """One file of a hub model, or None if the model has no such file."""
    import huggingface_hub as hub
    from huggingface_hub import errors

    try:
        url = hub.hf_hub_url(name, file, revision=revision)
        stored = hub.try_to_load_from_cache(name, file, revision=revision)
        if stored is not None:
            return Path(stored) if isinstance(stored, str) else None
        # This asks once, where a download would try again and again if there is no network.
        # A file that the model lacks is still asked for below, so that the cache notes its absence.
        with suppress(errors.RemoteEntryNotFoundError):
            size = hub.get_hf_file_metadata(url, timeout=_SECONDS_FOR_AN_ANSWER).size
            if file.endswith(".safetensors"):
                megabytes = (size or 0) / 1e6
                announce(progress, f"Downloading {name} ({megabytes:,.0f} MB). This happens once.")
        return Path(hub.hf_hub_download(name, file, revision=revision))
    except errors.RemoteEntryNotFoundError:
        return None
    except (errors.HFValidationError, errors.HfHubHTTPError) as error:
        raise InputError(
            f"The backbone {name} is not a folder, and the Hugging Face hub does not serve a model "
            "of that name. Check the name, or give the folder of a saved model."
        ) from error
    except Exception as error:  # Each HTTP library that the hub has used has its own errors.
        raise HubUnreachableError(
            f"The backbone {name} is not on this computer, and the Hugging Face hub cannot be "
            "reached. Connect once to download it, or give the folder of a saved model."
        ) from error
