"""The layouts of annotation tools, as labels of whole images."""

import json

import pytest

from infolens import InputError
from infolens.api.loading import ReadingOptions, load_image_set
from tests.datasets.pictures import (
    assert_labels_match_pixels,
    class_folders,
    class_of,
    flat_folder,
    numbered,
    numbers_in,
    told,
    write_zip,
)

PARTS = {"train": range(30), "val": range(30, 40)}
NAMES = ["dog", "cat", "never"]


@pytest.fixture
def load(tmp_path):
    """As `analyze` does, to which the same files might be texts or sounds."""

    def load(files, labels=None, **options):
        path = write_zip(tmp_path / "pets", files)
        return load_image_set(path, reading=ReadingOptions(labels=labels), **options)

    return load


def one_class(n):
    return [class_of(n)] * (1 + n % 3)


def any_classes(n):
    return ["cat"] * (n % 2) + ["dog"] * (n % 3)


def coco_file(numbers, objects, name="{:03}.png"):
    document = {
        "categories": [{"id": at + 5, "name": name} for at, name in enumerate(NAMES)],
        "images": [{"id": -n, "file_name": name.format(n)} for n in numbers],
        "annotations": [
            {"image_id": -n, "category_id": NAMES.index(one) + 5, "bbox": [0, 0, 1, 1]}
            for n in numbers
            for one in objects(n)
        ],
    }
    return json.dumps(document)


def coco(objects):
    files = {}
    for part, numbers in PARTS.items():
        files |= flat_folder(numbers, f"{part}2017/")
        files[f"annotations/instances_{part}2017.json"] = coco_file(numbers, objects)
        files[f"annotations/keypoints_{part}2017.json"] = coco_file(numbers, lambda _: ["never"])
    return files


def roboflow(objects):
    files = {}
    for part, numbers in PARTS.items():
        files |= flat_folder(numbers, f"{part}/")
        files[f"{part}/_annotations.coco.json"] = coco_file(numbers, objects)
    return files


def moved_coco(objects):
    """Its IDs are text in one place, and it names the files as they were on another computer."""
    files = {}
    for part, numbers in PARTS.items():
        document = json.loads(coco_file(numbers, objects, "D:\\upload\\{:03}.jpg"))
        document["images"] = [image | {"id": str(image["id"])} for image in document["images"]]
        files |= flat_folder(numbers, "images/") | {f"{part}.json": json.dumps(document)}
    return files


def yolo_file(names):
    return "".join(f"{NAMES.index(name)} 0.5 0.5 1e-1 .2\n" for name in names)


def yolo(objects, folder="{kind}/{part}", names=("data.yaml", "names: {0: dog, 1: cat}")):
    """The parts number their images alike, and a background has no file."""
    files = dict([names])
    for part, numbers in PARTS.items():
        for at, n in enumerate(numbers):
            files[f"{folder.format(kind='images', part=part)}/{at}.png"] = numbered(n)
            if objects(n):
                files[f"{folder.format(kind='labels', part=part)}/{at}.txt"] = yolo_file(objects(n))
    return files


def darknet(objects):
    files = flat_folder(prefix="obj/") | {"obj.names": "dog\r\ncat\r\n"}
    files |= {f"obj/{n:03}.txt": yolo_file(objects(n)) for n in range(40)}
    lists = {part: "\n".join(f"data/obj/{n:03}.png" for n in PARTS[part]) for part in PARTS}
    return files | {f"{part}.txt": lists[part] for part in PARTS}


def autosplit(objects):
    files = {name.replace(".txt", ".png.txt"): each for name, each in darknet(objects).items()}
    lists = {f"autosplit_{part}.txt": files.pop(f"{part}.png.txt") for part in PARTS}
    return files | lists | {"deploy.yaml": "kind: Job\n---\nkind: Service"}


def voc(objects):
    files = flat_folder(prefix="VOC/JPEGImages/")
    files |= {f"VOC/SegmentationClass/{n:03}.png": numbered(n + 101) for n in range(40)}
    for n in range(40):
        tags = (
            f"<object><name>{o}</name><part><name>paw</name></part></object>" for o in objects(n)
        )
        files[f"VOC/Annotations/{n:03}.xml"] = f"<annotation>{''.join(tags)}</annotation>"
    for part, numbers in (PARTS | {"trainval": range(40)}).items():
        files[f"VOC/ImageSets/Main/{part}.txt"] = "\n".join(f"{n:03}" for n in numbers)
    return files


def fiftyone(objects, own_export=False):
    files = {}
    for part, numbers in PARTS.items():
        files |= flat_folder(numbers, f"{part}/data/")
        boxes = {n: [{"label": o, "bounding_box": [0] * 4} for o in objects(n)] for n in numbers}
        if own_export:
            samples = [
                {"filepath": f"data/{n:03}.png", "ground_truth": {"detections": boxes[n]}}
                for n in numbers
            ]
            files[f"{part}/samples.json"] = json.dumps({"samples": samples})
        else:
            labels = {f"{n:03}": boxes[n] for n in numbers}
            files[f"{part}/labels.json"] = json.dumps({"classes": None, "labels": labels})
    return files


def tagged_outlines(objects):
    samples = [
        {
            "filepath": f"/home/me/{n:03}.png",
            "tags": ["checked", part],
            "outlines": {"polylines": [{"label": o, "points": []} for o in objects(n)]},
        }
        for part, numbers in PARTS.items()
        for n in numbers
    ]
    return flat_folder(prefix="data/") | {"samples.json": json.dumps({"samples": samples})}


LAYOUTS = [
    coco,
    moved_coco,
    roboflow,
    yolo,
    lambda objects: yolo(objects, "{part}/{kind}", ("data.yaml", "names: ['dog', 'cat']")),
    darknet,
    autosplit,
    voc,
    fiftyone,
    lambda objects: fiftyone(objects, own_export=True),
    tagged_outlines,
]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_images_with_objects_of_one_class_have_that_class(load, layout):
    images = load(layout(one_class))
    assert_labels_match_pixels(images, 40)
    assert sorted(numbers_in(images)[images.split.test]) == list(PARTS["val"])
    assert told(images).count("boxes are not evaluated") == 1


@pytest.mark.parametrize("layout", LAYOUTS)
def test_other_images_are_multilabel(load, layout):
    images = load(layout(any_classes))
    assert (images.target.names, len(images.files)) == (("cat", "dog"), 40)
    assert images.target.values.tolist() == [[n % 2, n % 3 > 0] for n in numbers_in(images)]


def test_fiftyone_numbers_its_classes_and_has_no_label_for_some(load):
    labels = {f"{n:03}": None if n == 7 else 1 - n % 2 for n in range(40)}
    document = json.dumps({"classes": NAMES, "labels": labels})
    images = load(flat_folder(prefix="data/") | {"labels.json": document})
    assert_labels_match_pixels(images, 39)
    assert "boxes" not in told(images)


def test_class_folders_outrank_annotations_but_numbered_folders_do_not(load):
    boxes = {"boxes.json": coco_file(range(40), any_classes)}
    assert_labels_match_pixels(images := load(class_folders() | boxes), 40)
    assert "boxes.json: not used" in told(images)
    for choice in ({"target": "class"}, {"labels": "boxes.json"}):
        assert load(class_folders() | boxes, **choice).target.task == "multilabel"
    videos = {f"seq{n // 10}/{n:03}.png": numbered(n) for n in range(40)}
    assert load(videos | boxes, group="folder").target.task == "multilabel"


def test_the_annotations_of_one_part_never_label_the_namesakes_in_another(load):
    boxes = {"boxes.json": coco_file(range(40), one_class, "train/{:03}.png")}
    with pytest.raises(InputError, match="have no labels"):
        load(flat_folder(prefix="test/") | boxes)


def test_other_json_is_no_annotation(load):
    names = {"names.json": json.dumps({"labels": {"0": "dog", "2": "eel"}})}
    assert_labels_match_pixels(load(class_folders() | names), 40)
    records = "\n".join(json.dumps({"id": n, "labels": class_of(n)}) for n in range(40))
    assert_labels_match_pixels(load(flat_folder() | {"a.json": records}, labels="a.json"), 40)
    assert_labels_match_pixels(load(coco(one_class) | {"a.json": '{"labels": {"a": {}}}'}), 40)


def test_captions_are_no_annotations(load):
    captions = {name.replace(".png", ".txt"): "2 pets" for name in class_folders()}
    assert_labels_match_pixels(load(class_folders() | captions), 40)


def test_damage_is_named(load):
    images = load(darknet(one_class) | {"obj/003.txt": "cat"})
    assert_labels_match_pixels(images, 39)
    assert "obj/003.txt cannot be read" in told(images)
    with pytest.raises(InputError, match=r"boxes\.json holds damaged annotations"):
        load(flat_folder() | {"boxes.json": coco_file(range(40), one_class)[:-9]})
