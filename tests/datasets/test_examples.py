import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq

from infolens import InputError
from infolens.api.loading import load_image_set
from infolens.examples.lane_views import render
from infolens.examples.lanes import (
    LANE_WIDTH,
    LOOKAHEAD,
    SPEED,
    Road,
    pure_pursuit,
    random_road,
)
from infolens.examples.loading import load_example
from tests.datasets.pictures import told

ROADS = st.integers(0, 10**6).map(lambda seed: random_road(np.random.default_rng(seed)))


def seen_from_the_car(road, along, across=0.0):
    """A point of the lane as x + iy, from the circle's parametric form."""
    k = road.curvature
    point = (np.exp(1j * k * along) - 1) / (1j * k) + 1j * across * np.exp(1j * k * along)
    return (point - 1j * road.offset) * np.exp(-1j * road.heading)


@given(ROADS, st.floats(0, 1), st.floats(-0.4, 0.4))
def test_lane_coordinates_invert_the_circle(road, along, across):
    point = seen_from_the_car(road, along, across)
    assert road.lane_coordinates(point.real, point.imag) == pytest.approx((along, across), abs=1e-9)


@given(ROADS)
def test_the_experts_arc_passes_through_the_lookahead_point(road):
    along = brentq(lambda s: abs(seen_from_the_car(road, s)) - LOOKAHEAD, 0, 1)
    radius = SPEED / pure_pursuit(road)
    assert abs(seen_from_the_car(road, along) - 1j * radius) == pytest.approx(abs(radius))


@pytest.mark.parametrize("curvature", [-1.0, 0.0, 0.5])
def test_a_car_on_the_centre_line_follows_the_curve(curvature):
    assert pure_pursuit(Road(0, 0, curvature)) == pytest.approx(SPEED * curvature)


def test_the_expert_drives_back_to_the_centre_line():
    offset, heading, k, step = 0.08, 0.3, 1.0, 0.02
    for _ in range(1000):
        turn = pure_pursuit(Road(offset, heading, k))
        offset += step * SPEED * np.sin(heading)
        heading += step * (turn - k * SPEED * np.cos(heading) / (1 - k * offset))
    assert (offset, heading) == pytest.approx((0, 0), abs=1e-4)


@pytest.mark.parametrize("road", [Road(0, 0, 1), Road(0, 0, -1), Road(0.05, 0.2, 0.1)])
def test_the_yellow_line_is_drawn_where_the_average_camera_would_see_it(road):
    rng = np.random.default_rng(0)
    views = np.array([render(road, rng) for _ in range(30)], dtype=float)
    height, pitch, focal = 0.16, np.radians(19), 80 / np.tan(np.radians(43))
    point = seen_from_the_car(road, 0.3, LANE_WIDTH / 2)
    depth = point.real * np.cos(pitch) + height * np.sin(pitch)
    row = 59.5 + focal * (height * np.cos(pitch) - point.real * np.sin(pitch)) / depth
    red, _, blue = views[:, round(row) - 3 : round(row) + 4].mean(axis=(0, 1)).T
    assert np.argmax(red - blue) == pytest.approx(79.5 - focal * point.imag / depth, abs=4)


def test_lanes_repeat_by_seed_at_a_third_of_their_size():
    first, again, other = (
        load_image_set(example="lanes", max_samples=20, random_state=s) for s in (0, 0, 1)
    )
    assert first.images.shape == (20, 40, 53, 3)
    assert first.target.task == "regression"
    assert "resized from 120x160" in told(first)
    np.testing.assert_array_equal(first.images, again.images)
    assert not np.array_equal(first.images, other.images)
    native = load_image_set(example="lanes", max_samples=20, size="native")
    assert native.images.shape == (20, 120, 160, 3)
    np.testing.assert_array_equal(native.target.values, first.target.values)


def test_digits_span_the_byte_range():
    digits = load_image_set(example="digits")
    assert digits.images.shape == (1797, 8, 8, 1)
    assert digits.images.max() == 255
    assert digits.target.classes == tuple("0123456789")


def test_tables_are_unscaled_and_readable():
    counts = load_example("breast-cancer").frame["target"].value_counts()
    assert counts.to_dict() == {"benign": 357, "malignant": 212}
    diabetes = load_example("diabetes").frame
    assert diabetes.shape == (442, 11)
    assert diabetes["age"].between(18, 80).all()


def test_a_misspelt_example_is_refused():
    with pytest.raises(InputError, match="Did you mean 'lanes'"):
        load_example("lane")
