"""Each map against its definition."""

import numpy as np
import pytest
from PIL import Image
from scipy.fft import dctn
from scipy.ndimage import gaussian_filter

import infolens as il

IMAGES = np.random.default_rng(0).random((30, 11, 20, 3))


def raw(name, images=IMAGES):
    return il.make_representation(f"{name}+raw").fit_transform(images)


def test_ycbcr_is_jpegs():
    image = (IMAGES[0] * 255).astype(np.uint8)
    expected = np.asarray(Image.fromarray(image).convert("YCbCr"))
    np.testing.assert_allclose(raw("ycbcr", image[np.newaxis])[0] * 255, expected, atol=1.5)


def test_prec_makes_the_uncentred_second_moment_the_identity():
    colours = raw("prec").reshape(-1, 3)
    np.testing.assert_allclose(colours.T @ colours / len(colours), np.eye(3), atol=1e-3)
    # Its first axis is the mean colour, which ZCA or a centred moment would not give.
    assert colours[:, 0].mean() > 0.9


@pytest.mark.parametrize(
    ("colour", "expected"),
    [
        ((1, 1, 1), (100, 0, 0)),
        ((0, 0, 0), (0, 0, 0)),
        ((0.5, 0.5, 0.5), (116 * (0.555 / 1.055) ** 0.8 - 16, 0, 0)),
        ((0.02, 0.02, 0.02), (0.02 / 12.92 * (29 / 3) ** 3, 0, 0)),
        ((1, 0, 0), (53.24, 80.09, 67.20)),
    ],
)
def test_lab_is_cies(colour, expected):
    pixel = np.reshape(colour, (1, 1, 1, 3)).astype(float)
    np.testing.assert_allclose(raw("lab", pixel).ravel() * 100, expected, atol=0.03)


def test_dct_is_type_two_and_orthonormal():
    np.testing.assert_allclose(raw("dct"), dctn(IMAGES, axes=(1, 2), norm="ortho"), atol=1e-12)


def test_block_dct_transforms_each_block_alone_and_channels_hold_the_same_numbers():
    blocks, channels = raw("block-dct"), raw("dct-channels")
    assert channels.shape == (30, 2, 3, 192)
    for row, column in np.ndindex(2, 3):
        block = np.s_[:, 8 * row : 8 * row + 8, 8 * column : 8 * column + 8]
        expected = dctn(IMAGES[block], axes=(1, 2), norm="ortho")
        np.testing.assert_allclose(blocks[block], expected, atol=1e-12)
        _, height, width, _ = expected.shape
        stacked = channels[:, row, column].reshape(30, 8, 8, 3)
        np.testing.assert_allclose(stacked[:, :height, :width], expected, atol=1e-12)


def test_haar_keeps_energy_and_starts_with_block_sums():
    coefficients = raw("haar")
    assert np.square(coefficients).sum() == pytest.approx(np.square(IMAGES).sum())
    np.testing.assert_allclose(coefficients[:, 0, 1], IMAGES[:, :8, 8:16].sum(axis=(1, 2)) / 8)


def test_zca_decorrelates_neighbours_and_leaves_things_in_place():
    noise = np.random.default_rng(0).normal(size=(50, 24, 24, 1))
    smooth = gaussian_filter(noise, (0, 1, 1, 0)) + 0.1 * noise
    whitened = raw("zca", smooth)

    def correlation(a, b):
        return np.corrcoef(a.ravel(), b.ravel())[0, 1]

    assert correlation(smooth[:, 1:], smooth[:, :-1]) > 0.65
    assert abs(correlation(whitened[:, 1:], whitened[:, :-1])) < 0.25
    assert correlation(whitened, noise) > 0.95


def test_shuffle_moves_whole_pixels_the_same_way_in_every_image():
    positions = np.broadcast_to(np.arange(220.0).reshape(11, 20, 1), IMAGES.shape)
    order = raw("shuffle", positions)[0, ..., 0].ravel().astype(int)
    assert (order == np.arange(220)).mean() < 0.05
    np.testing.assert_array_equal(
        raw("shuffle").reshape(30, 220, 3), IMAGES.reshape(30, 220, 3)[:, order]
    )


def test_normalisations_are_fitted_on_the_training_rows_alone():
    train, unseen = 1e4 + IMAGES[:20] * np.array([1, 2, 5]), 1e4 + IMAGES[20:] * 9
    mean = train.mean(axis=0)
    expected = {
        "rgb": (unseen - mean) / (train - mean).std(),
        "rgb+std": (unseen - mean) / train.std(axis=0),
        "rgb+minmax": (unseen - train.min()) / np.ptp(train),
        "rgb+raw": unseen,
    }
    for name, values in expected.items():
        found = il.make_representation(name).fit(train).transform(unseen)
        np.testing.assert_allclose(found, values, rtol=1e-2 if name == "rgb+std" else 1e-7)
