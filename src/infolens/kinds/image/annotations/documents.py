"""Annotations of many images in one JSON file: COCO's, and FiftyOne's."""

import json
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any

from infolens.core.errors import InputError
from infolens.data import limits
from infolens.data.files.labels.files import JSON_COST
from infolens.data.files.parts import part_named
from infolens.data.files.trees import FileTree
from infolens.data.files.types import Annotations

_Classes = dict[str, list[str]]
_COCO_KEYS = (b'"annotations"', b'"image_id"')
_KEYS = (b'"category_id"', b'"labels"', b'"filepath"')
# FiftyOne's lists of labels, and the keys that place one in its image.
_LISTS = ("detections", "classifications", "polylines", "keypoints")
_PLACES = {"bounding_box", "points"}


def read_documents(tree: FileTree) -> list[Annotations]:
    """The annotations in the outermost JSON files. Those of any other form are passed over."""
    paths = sorted((p for p in tree if p.lower().endswith(".json")), key=lambda p: p.count("/"))
    documents = (_parsed(tree, path) for path in paths[: limits.MAX_TABLES_SEARCHED])
    return [found for found in documents if found and any(found.classes.values())]


def _parsed(tree: FileTree, path: str) -> Annotations | None:
    try:
        text = tree[path]()
    except OSError:
        return None
    if not any(key in text for key in _KEYS):
        return None
    limits.check_memory(JSON_COST * len(text), f"Reading {path}", "Save the labels as CSV.")
    try:
        return _read(path, json.loads(text))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        # FiftyOne's keys are too common to prove that a file was meant to hold annotations.
        if all(key in text for key in _COCO_KEYS):
            raise InputError(f"{path} holds damaged annotations ({error!r}).") from error
        return None


def _read(path: str, document: Any) -> Annotations | None:
    if not isinstance(document, dict):
        return None
    if document.keys() >= {"images", "annotations", "categories"}:
        boxes = any("bbox" in one or "segmentation" in one for one in document["annotations"])
        # Beside the instances, COCO has files for people's keypoints and for the background.
        is_main = "instances" in PurePosixPath(path).name
        return Annotations(path, _coco(document), [path], boxes, preferred=is_main)
    if isinstance(labels := document.get("labels"), dict):
        cells, names, parts = labels, document.get("classes") or (), {}
    elif isinstance(samples := document.get("samples"), list) and samples:
        cells, names, parts = _ground_truth(samples), (), _tagged_parts(samples)
    else:
        return None
    objects = {file: _objects(cell) for file, cell in cells.items() if cell is not None}
    classes = {file: [_name(one["label"], names) for one in objects[file]] for file in objects}
    boxes = any(one.keys() & _PLACES for found in objects.values() for one in found)
    return Annotations(path, classes, [path], boxes, {f: parts[f] for f in classes if f in parts})


def _coco(document: dict[str, Any]) -> _Classes:
    # Converters often write an ID as text in one place, and as a number in another.
    names = {str(category["id"]): str(category["name"]) for category in document["categories"]}
    files = {str(one["id"]): one.get("file_name") or one["coco_url"] for one in document["images"]}
    classes: _Classes = {file: [] for file in files.values()}
    for annotation in document["annotations"]:
        if (file := files.get(str(annotation["image_id"]))) is None:
            continue  # A subset often keeps all the annotations.
        # A panoptic annotation lists an image's segments.
        for one in annotation.get("segments_info", [annotation]):
            classes[file].append(names.get(code := str(one["category_id"]), code))
    return classes


def _ground_truth(samples: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """The usual field of labels in FiftyOne's own export, or else the first."""
    fields = dict.fromkeys(
        name
        for sample in samples
        for name, cell in sample.items()
        if isinstance(cell, dict) and cell.keys() & {"label", *_LISTS}
    )
    field = "ground_truth" if "ground_truth" in fields else next(iter(fields), "")
    return {sample["filepath"]: sample.get(field) for sample in samples} if fields else {}


def _tagged_parts(samples: Sequence[dict[str, Any]]) -> dict[str, str]:
    tags = ((sample["filepath"], tag) for sample in samples for tag in sample.get("tags") or ())
    return {file: part for file, tag in tags if (part := part_named(tag))}


def _objects(cell: Any) -> list[dict[str, Any]]:
    """FiftyOne writes a class, a record with a label, or a list of either."""
    if isinstance(cell, dict):
        cell = next((cell[key] for key in _LISTS if key in cell), cell)
    entries = cell if isinstance(cell, list) else [cell]
    return [entry if isinstance(entry, dict) else {"label": entry} for entry in entries]


def _name(label: Any, names: Sequence[str]) -> str:
    return str(names[label] if names and isinstance(label, int) else label)
