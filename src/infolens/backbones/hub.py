"""From a backbone's name to a folder that holds its files, downloading them the first time."""

import json
from contextlib import nullcontext, suppress
from pathlib import Path
from socket import gaierror
from ssl import SSLError
from typing import Any

from infolens.core.errors import InputError
from infolens.core.files import declare_inputs
from infolens.core.progress import Progress, announce

CONFIG, PREPROCESSOR = "config.json", "preprocessor_config.json"
POOLING, SENTENCE_SETTINGS = "1_Pooling/config.json", "sentence_bert_config.json"
_TOKENISER = "tokenizer.json"
_VOCABULARIES = ("vocab.txt", "vocab.json", "merges.txt", "spiece.model", "sentencepiece.bpe.model")
_PROCESSOR = "processor_config.json"
_WEIGHTS, _SHARD_INDEX = "model.safetensors", "model.safetensors.index.json"
_OF_THE_NETWORK = (ConnectionError, TimeoutError, gaierror, SSLError)
_ELSE = "or give the folder of a saved model"


class HubUnreachableError(InputError):
    """A backbone is not on this computer, and the hub does not answer or cannot serve it now."""


def backbone_folder(
    name: str, progress: Progress, revision: str | None = None, *, reads_text: bool = False
) -> tuple[Path, str | None]:
    """The folder `name`, or else the hub model's with its commit. A stored one needs no network."""
    folder, commit = Path(name).expanduser(), None
    if revision or not folder.is_dir():
        folder = _from_hub(name, revision, progress, reads_text)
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
    _check_intact(name, folder, from_hub=commit is not None)
    declare_inputs(
        [*folder.glob("*.safetensors"), *folder.glob("*config.json"), *folder.glob(_TOKENISER)]
    )
    return folder, commit


def processor_settings(folder: Path) -> dict[str, Any]:
    """An image or audio processor's settings, from wherever transformers or timm has saved them."""
    processors = read_settings(folder / _PROCESSOR)
    return dict(
        processors.get("image_processor")
        or processors.get("feature_extractor")
        or read_settings(folder / PREPROCESSOR)
        or read_settings(folder / CONFIG).get("pretrained_cfg", {})
    )


def kind_read_by(folder: Path) -> str:
    """The kind of column that the model in `folder` reads: "audio", "image" or "text"."""
    settings = processor_settings(folder)
    if "sampling_rate" in settings:
        return "audio"
    sees = {"num_channels", "image_size", "vision_config"} & set(read_settings(folder / CONFIG))
    return "image" if settings or sees else "text"


def read_settings(path: Path) -> dict[str, Any]:
    """One of a backbone's JSON files. A file that is absent has no settings."""
    try:
        return dict(json.loads(path.read_bytes())) if path.exists() else {}
    except (OSError, TypeError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {error}. Save the backbone again.") from error


def _check_intact(name: str, folder: Path, from_hub: bool) -> None:
    from safetensors import SafetensorError, safe_open

    remedy = "Save or download it again. In a clone, run `git lfs pull`."
    if from_hub:  # Its files are links into the model's folder of the cache.
        remedy = f"Delete {folder.parents[1]}, and it is downloaded again."
    for path in [folder / CONFIG, *folder.glob("*.safetensors")]:
        try:
            if path.name == CONFIG:
                json.loads(path.read_bytes())
            else:
                safe_open(path, "numpy")  # This checks the file's length against its header.
        except (OSError, ValueError, SafetensorError) as error:
            raise InputError(
                f"The backbone {name} cannot read its {path.name}, which may be damaged or "
                f"incomplete ({error}). {remedy}"
            ) from error


def _from_hub(name: str, revision: str | None, progress: Progress, reads_text: bool) -> Path:
    config = _fetch(name, CONFIG, revision, progress)
    if config is None:
        raise InputError(
            f"The backbone {name} is not a folder, and the Hugging Face hub has no {CONFIG} under "
            f"that name. Check the name, {_ELSE}."
        )
    # A stored file's folder is named after its commit. All the files must be of that commit.
    revision = config.parent.name
    stored = any(config.parent.glob("*.safetensors"))
    if reads_text:
        with suppress(HubUnreachableError) if stored else nullcontext():
            has_tokeniser = _fetch(name, _TOKENISER, revision, progress) is not None
            files = ("tokenizer_config.json", SENTENCE_SETTINGS, POOLING)
            for file in files if has_tokeniser else (*files, *_VOCABULARIES):
                _fetch(name, file, revision, progress)
    elif not (stored and processor_settings(config.parent)):
        _fetch(name, PREPROCESSOR, revision, progress)
        # Few models have this file, so one that is stored stays usable without asking for it.
        with suppress(HubUnreachableError) if stored else nullcontext():
            _fetch(name, _PROCESSOR, revision, progress)
    sharded = (config.parent / _SHARD_INDEX).exists()
    if sharded or _fetch(name, _WEIGHTS, revision, progress) is None:
        index = _fetch(name, _SHARD_INDEX, revision, progress)
        for shard in sorted(set(read_settings(index)["weight_map"].values())) if index else ():
            _fetch(name, shard, revision, progress)
    return config.parent


def _fetch(name: str, file: str, revision: str | None, progress: Progress) -> Path | None:
    """One file of a hub model, or None if the model has no such file."""
    import huggingface_hub as hub
    from huggingface_hub import constants, errors

    try:
        url = hub.hf_hub_url(name, file, revision=revision)
        stored = hub.try_to_load_from_cache(name, file, revision=revision)
        if stored is not None:
            return Path(stored) if isinstance(stored, str) else None
        # This asks once, where a download would try again and again if there is no network.
        # A file that the model lacks is still asked for below, so that the cache notes its absence.
        with suppress(errors.RemoteEntryNotFoundError):
            size = hub.get_hf_file_metadata(url, timeout=constants.HF_HUB_ETAG_TIMEOUT).size
            if file.endswith(".safetensors"):
                megabytes = (size or 0) / 1e6
                announce(progress, f"Downloading {name} ({megabytes:,.0f} MB). This happens once.")
        return Path(hub.hf_hub_download(name, file, revision=revision))
    except Exception as error:  # Each HTTP library that the hub has used has its own errors.
        # A mirror's 404 does not say what is missing, as the hub's does.
        whole_model = errors.RepositoryNotFoundError | errors.RevisionNotFoundError
        if _status(error) == 404 and not isinstance(error, whole_model):
            return None
        raise _explained(name, error) from error


def _status(error: BaseException) -> int:
    """The HTTP status of the answer that caused `error`, or 0."""
    return getattr(getattr(error, "response", None), "status_code", 0)


def _explained(name: str, error: BaseException) -> InputError:
    """Why the backbone `name` cannot be downloaded, and what to do."""
    from huggingface_hub import constants, errors

    if isinstance(error, errors.LocalEntryNotFoundError):
        error = error.__cause__ or error
    if isinstance(error, errors.GatedRepoError):
        return InputError(
            f"The backbone {name} is gated. Accept its terms at {constants.ENDPOINT}/{name}, "
            "then log in with `hf auth login` or set HF_TOKEN."
        )
    if isinstance(error, errors.RevisionNotFoundError | errors.DisabledRepoError):
        return InputError(
            f"The Hugging Face hub has withdrawn the backbone {name}, or this revision of it. "
            f"Choose another, {_ELSE}."
        )
    if isinstance(error, errors.HFValidationError | errors.RepositoryNotFoundError):
        return InputError(
            f"The backbone {name} is not a folder, and the Hugging Face hub does not serve a model "
            f"of that name. Check the name, log in with `hf auth login` if it is private, {_ELSE}."
        )
    if isinstance(error, OSError) and error.errno and not isinstance(error, _OF_THE_NETWORK):
        return InputError(
            f"The backbone {name} cannot be stored in {constants.HF_HUB_CACHE}: {error.strerror}. "
            "Mend that, or set HF_HUB_CACHE to another folder."
        )
    return HubUnreachableError(
        f"The backbone {name} is not on this computer, and {_obstacle(error)}, {_ELSE}."
    )


def _obstacle(error: BaseException) -> str:
    from huggingface_hub.errors import OfflineModeIsEnabled

    status = _status(error)
    if status == 429:
        return "the Hugging Face hub's rate limit is reached (HTTP 429). Wait, set HF_TOKEN"
    if status >= 500:
        return f"the Hugging Face hub has an outage (HTTP {status}). Try again later"
    if status:
        return (
            f"the Hugging Face hub, or a proxy before it, refuses access (HTTP {status}). "
            "Check your proxy's rules and HF_TOKEN"
        )
    detail = f"{type(error).__name__}: {error}".partition("\n")[0].rstrip(".")
    cause = "HF_HUB_OFFLINE is set" if isinstance(error, OfflineModeIsEnabled) else detail
    return f"the Hugging Face hub cannot be reached ({cause}). Connect once to download it"
