import numpy as np
import pytest

from tests.search.studies import pictures, search


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory):
    """A search that ran in one go, past the initial points and into a second batch."""
    return search(tmp_path_factory.mktemp("study"), 18)


@pytest.fixture
def images_file(tmp_path):
    images, labels = pictures()
    np.savez(tmp_path / "images.npz", images=images, labels=labels)
    return tmp_path / "images.npz"
