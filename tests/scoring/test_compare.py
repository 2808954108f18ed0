from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA
from torch import nn

import infolens as il
from infolens.kinds.image.loading import image_set_from_arrays
from infolens.models.networks import length_for
from infolens.models.registry import FAMILIES
from infolens.studies.ranking.problems import problem_from_arrays, problem_without_test_rows
from tests.pictures import bars

IMAGES, LABELS = bars()


def linear_network(input_shape, outputs):
    return nn.Sequential(nn.Flatten(), nn.Linear(int(np.prod(input_shape)), outputs))


def test_convolution_needs_neighbours_and_a_dense_network_does_not():
    comparison = il.compare_representations(IMAGES, LABELS, ["shuffle", "rgb"])
    table = comparison.table.set_index(["family", "name"])
    assert comparison.best("conv") == comparison.recommended("conv") == "rgb"
    assert table.loc[("conv", "rgb"), "low"] > table.loc[("conv", "shuffle"), "high"]
    assert not table.loc["conv", "tied"].any()
    assert table.loc["dense", "tied"].sum() == 1
    assert comparison.recommended("dense") == "rgb"
    assert table["high"].max() <= 1


def test_the_same_numbers_get_the_same_splits_and_seeds():
    twins = {"one": "dct", "other": "dct"}
    first = il.compare_representations(IMAGES, LABELS, twins, ["resnet"], effort="quick").table
    assert first["information"].nunique() == 1
    assert first["information"][0] > 0
    again = il.compare_representations(IMAGES, LABELS, twins, ["resnet"], effort="quick").table
    pd.testing.assert_frame_equal(first, again)


def upright_energy(images):
    columns = images.astype(float)[:, :-2] + images[:, 1:-1] + images[:, 2:]
    return (columns.mean(axis=3).max(axis=(1, 2)) - 560) / 50


def test_a_candidate_that_clearly_beats_rgb_is_recommended():
    comparison = il.compare_representations(IMAGES, LABELS, ["rgb", upright_energy], ["linear"])
    assert comparison.recommended("linear") == "upright_energy"


@pytest.mark.parametrize(("head_start", "advice"), [(0, "sharp"), (100, "raw")])
def test_the_advice_allows_for_the_head_start_of_the_family(head_start, advice, monkeypatch):
    monkeypatch.setitem(FAMILIES, "linear", replace(FAMILIES["linear"], head_start=head_start))
    y, noise = np.random.default_rng(0).normal(size=(2, 400, 1))
    candidates = {"raw": y + noise, "sharp": y + noise / 10}
    comparison = il.compare_representations(None, y[:, 0], candidates, ["linear"])
    assert comparison.best("linear") == "sharp"
    assert comparison.recommended("linear") == advice


@pytest.mark.parametrize(("rows", "factor"), [(100, 1.5), (1280, 1.25), (2000, 0.8), (9000, 2 / 3)])
def test_within_limits_every_training_set_gets_as_many_steps(rows, factor):
    assert length_for(rows) == pytest.approx(factor)


def test_transformers_learn_from_training_rows_alone_and_see_no_held_out_label():
    class Memoriser(TransformerMixin, BaseEstimator):
        def fit(self, X, y):
            self.known_ = {image.tobytes(): label for image, label in zip(X, y, strict=True)}
            return self

        def transform(self, X):
            return np.array([[self.known_.get(image.tobytes(), 0.5)] for image in X])

    memoriser = Memoriser()
    table = il.compare_representations(IMAGES, LABELS, [memoriser, PCA(4)], ["linear"]).table
    assert table.set_index("name").loc["Memoriser", "information"] == 0
    assert set(table["name"]) == {"Memoriser", "PCA"}
    assert not hasattr(memoriser, "known_")


def test_embeddings_are_ranked_by_their_noise_whatever_their_scale():
    y, rng = np.arange(600) % 3, np.random.default_rng(0)
    noises = {"sharp": (0.2, 1e-3), "fair": (0.5, 1e3), "blind": (50, 1)}
    arrays = {
        name: scale * (np.eye(3)[y] + noise * rng.normal(size=(600, 3)))
        for name, (noise, scale) in noises.items()
    }
    table = il.compare_representations(None, y, arrays).table
    assert set(table["family"]) == {"linear", "dense", "tree"}
    assert table["name"].tolist() == list(noises) * 3


def test_ranks_help_a_linear_model_on_a_heavy_tailed_column_and_trees_do_not_care():
    rng = np.random.default_rng(0)
    z = rng.normal(size=800)
    frame = pd.DataFrame({"size": np.exp(3 * z), "kind": rng.choice(["a", "b", None], 800)})
    y = z + 0.2 * rng.normal(size=800)
    comparison = il.compare_representations(frame, y, families=["linear", "tree"])
    assert comparison.recommended("linear") == "ranked"
    assert comparison.recommended("tree") == "raw"


def test_the_users_network_is_built_from_the_input_shape_and_gets_plain_batches():
    built = []

    class Viewing(nn.Linear):
        def forward(self, batch):
            return super().forward(batch.view(len(batch), -1))

    def mine(input_shape, outputs):
        built.append((input_shape, outputs))
        return Viewing(int(np.prod(input_shape)), outputs)

    bright = IMAGES.mean(axis=(1, 2, 3))
    table = il.compare_representations(IMAGES, bright, ["rgb", "dct-channels"], [mine]).table
    assert set(built) == {((3, 12, 12), 1), ((192, 2, 2), 1)}
    assert table["family"].tolist() == ["mine", "mine"]


def explode(*arguments):
    raise KeyError("boom")


def scribble(images):
    images[:] = 0
    return images


@pytest.mark.parametrize(
    ("faulty", "message"),
    [
        (explode, "raised KeyError: 'boom'"),
        (lambda images: images[:5], r"shape \(5, 12, 12, 3\)"),
        (lambda images: None, "NaN|shape"),
        (lambda images: np.full(images.shape, np.nan), "NaN"),
        (lambda images: np.full(len(images), "a"), "real numbers"),
        (lambda images: np.moveaxis(images, 3, 1), "channels must come last"),
        (lambda images: np.exp(images / 4), "scaling down"),
        (np.zeros((7, 2)), r"shape \(7, 2\)"),
    ],
)
def test_a_faulty_representation_is_named_and_the_others_are_kept(faulty, message):
    with pytest.warns(il.InfolensWarning, match=f"mine: skipped: .*({message})"):
        comparison = il.compare_representations(
            IMAGES, LABELS, {"mine": faulty, "rgb": "rgb"}, ["dense"], effort="quick"
        )
    assert comparison.table["name"].tolist() == ["rgb"]


def test_a_function_beside_built_in_candidates_is_said_to_lack_their_normalisation():
    candidates = {"identity": lambda images: images, "rgb": "rgb"}
    comparison = il.compare_representations(IMAGES, LABELS, candidates, ["dense"], score="omi")
    (note,) = (note for note in comparison.notes if note.kind == "not-normalised")
    assert note.subject == "identity"


def test_a_function_that_works_in_place_spoils_nothing():
    images = IMAGES.copy()
    il.compare_representations(images, LABELS, [scribble], ["dense"], score="omi")
    np.testing.assert_array_equal(images, IMAGES)


class Poisoned(nn.Module):
    def forward(self, batch):
        return batch * torch.nan


@pytest.mark.parametrize(
    ("faulty", "message"),
    [
        (explode, "raised KeyError"),
        (lambda shape, outputs: "a network", "built a str"),
        (lambda shape, outputs: linear_network(shape, 5), r"shape \(\d+, 5\)"),
        (lambda shape, outputs: nn.Linear(7, outputs), "raised RuntimeError"),
        (lambda shape, outputs: linear_network(shape, outputs).append(Poisoned()), "NaN"),
    ],
)
def test_a_faulty_network_is_named_and_the_others_are_kept(faulty, message):
    families = {"mine": faulty, "sound": linear_network}
    with pytest.warns(il.InfolensWarning, match=f"mine on rgb: skipped: .*{message}"):
        comparison = il.compare_representations(IMAGES, LABELS, ["rgb"], families, effort="quick")
    assert comparison.table["family"].tolist() == ["sound"]


def test_grey_images_skip_the_colour_candidates_with_a_note():
    comparison = il.compare_representations(IMAGES[..., 0], LABELS, ["rgb", "prec"], score="omi")
    assert set(comparison.table["name"]) == {"rgb"}
    assert "prec: skipped: the images are grey" in map(str, comparison.notes)


def test_scores_that_steer_a_search_hold_no_test_image():
    data = image_set_from_arrays(IMAGES, LABELS)
    seen = {image.tobytes() for image in problem_without_test_rows(data).inputs}
    assert len(seen) == len(IMAGES) - len(data.split.test)
    assert not seen & {image.tobytes() for image in data.images[data.split.test]}


@pytest.mark.parametrize(
    ("inputs", "options", "message"),
    [
        (IMAGES, {"representations": ["rbg"]}, "Did you mean 'rgb'"),
        (IMAGES, {"representations": []}, "at least one representation"),
        (IMAGES, {"representations": [explode]}, "Nothing could be scored.*boom"),
        (IMAGES, {"families": ["transformer"]}, "dense, conv, resnet"),
        (IMAGES, {"families": [nn.Linear(2, 2)]}, "function that builds"),
        (IMAGES, {"effort": "huge"}, "quick, normal, thorough"),
        (IMAGES, {"device": "abacus"}, "abacus"),
        (IMAGES[:, 0, 0], {"families": ["conv"]}, "needs images"),
        (IMAGES[:9, 0, 0], {}, "for 240 labels"),
        (None, {}, "array of features"),
    ],
)
def test_bad_input_names_its_cause(inputs, options, message):
    with pytest.raises(il.InputError, match=message):
        il.compare_representations(inputs, LABELS, **options)


def test_tensors_serve_as_arrays_whatever_their_graph_or_precision():
    images, labels = torch.tensor(IMAGES / 255), torch.tensor(LABELS == "lying")
    features = images.mean(dim=1).flatten(1).bfloat16()

    def table(images, features):
        candidates = {"rgb": "rgb", "features": features}
        return il.compare_representations(images, labels, candidates, ["dense"], score="omi").table

    expected = table(images.numpy(), features.float().numpy())
    pd.testing.assert_frame_equal(
        table(images.requires_grad_(), features.requires_grad_()), expected
    )


def test_a_reused_backbone_starts_afresh_each_time_and_is_left_as_it_was():
    backbone, starts = nn.Sequential(nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4)), []

    def weights():
        return torch.cat([tensor.flatten() for tensor in backbone.state_dict().values()])

    def mine(input_shape, outputs):
        starts.append(weights())
        return nn.Sequential(backbone, nn.LazyBatchNorm2d(), nn.Flatten(), nn.LazyLinear(outputs))

    il.compare_representations(IMAGES, LABELS, ["rgb"], [mine], effort="quick")
    assert len(starts) > 1
    assert all(torch.equal(start, weights()) for start in starts)


def test_copies_of_an_image_cannot_vouch_for_each_other():
    copies = np.arange(240) % 60
    images, noise = IMAGES[copies], np.random.default_rng(0).normal(size=60)[copies]
    assert il.compare_representations(images, noise, ["rgb"], score="omi").table["low"].max() == 0
    assert il.rank_examples(images, noise, family="linear")["information"].mean() < 0.1


def test_a_copy_in_another_group_is_not_both_trained_on_and_held_out():
    frames = np.where(np.arange(240) % 20 == 0, 0, np.arange(240))
    problem, notes = problem_from_arrays(IMAGES[frames], LABELS, None, np.arange(240) // 20, 0)
    assert not np.intersect1d(frames[problem.train], frames[problem.held_out]).size
    assert len(problem.inputs) == 240
    assert any("held-out duplicates" in note.message for note in notes)
