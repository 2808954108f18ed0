"""Made-up photographs, with detail at every scale, and the edits that make copies of them."""

import io

import numpy as np
from PIL import Image, ImageEnhance, ImageOps
from scipy.fft import irfft2

from tests.datasets.pictures import encoded


def photographs(count, side=32, seed=0):
    """Colour noise whose amplitude falls with its frequency, as that of natural scenes does."""
    rng = np.random.default_rng(seed)
    frequency = np.hypot(np.fft.fftfreq(side)[:, None], np.fft.rfftfreq(side)).clip(min=1 / side)
    real, imaginary = rng.normal(size=(2, count, 4, *frequency.shape)).astype(np.float32)
    planes = irfft2((real + 1j * imaginary) / frequency**1.3, (side, side))
    colours = np.moveaxis(planes[:, :1] + 0.5 * planes[:, 1:], 1, -1)
    return (120 + 45 * colours / colours.std()).clip(0, 255).astype(np.uint8)


EDITS = {
    "re-encoded": lambda image: Image.open(io.BytesIO(encoded(image, "JPEG", quality=50))),
    "resized": lambda image: image.resize((image.width * 5 // 8, image.height * 5 // 8)),
    "mirrored": ImageOps.mirror,
    "brighter": lambda image: ImageEnhance.Brightness(image).enhance(1.3),
}


def edited(pixels, edit):
    """A copy at the size of its original."""
    image = Image.fromarray(pixels)
    return np.asarray(EDITS[edit](image).resize(image.size))
