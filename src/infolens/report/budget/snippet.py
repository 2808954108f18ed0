"""Code that applies a setting, with Pillow alone. It gives the very bytes that were counted."""

from infolens.analysis.budget.findings import BudgetFindings
from infolens.analysis.budget.settings import DECODING_MARGIN, Setting
from infolens.kinds.image.levels import PICTURE_BANDS, PixelRange
from infolens.report.document import Code

_ON_A_GREY_GROUND = """\
    layer = image.convert("RGBA")
    image = Image.new("RGB", image.size, (128, 128, 128))
    image.paste(layer, mask=layer)
"""


def setting_snippet(findings: BudgetFindings, setting: Setting) -> Code:
    """A function from an image to the bytes of its file."""
    pixel_range = findings.pixel_range
    file = '"PNG"'
    if setting.quality is not None:
        file = f'"JPEG", quality={setting.quality}, optimize=True'
    if pixel_range is None:
        opening = _from_image(setting, findings.transparent)
        caption = "Call it as shrink(Image.open(path)), or as shrink(Image.fromarray(pixels))."
    else:
        opening = _from_deep_pixels(pixel_range)
        caption = "Call it on an array of one image's values, with any channels last."
    if findings.bands not in PICTURE_BANDS:
        caption += " It needs the bands reduced to three colours first, as the notes describe."
    text = f"""\
{opening}\
    image = image.convert("{"RGB" if setting.colour else "L"}")
    image.thumbnail(({setting.size}, {setting.size}), Image.Resampling.LANCZOS)
    image.info.clear()  # Leave out colour profiles and comments.
    file = BytesIO()
    image.save(file, {file})
    return file.getvalue()"""
    return Code(text, f"This function gives the bytes of an image's new file. {caption}")


def _from_image(setting: Setting, transparent: bool) -> str:
    side = DECODING_MARGIN * setting.size
    return f"""\
from io import BytesIO
from PIL import Image, ImageOps

def shrink(image):
    image.draft(None, ({side}, {side}))  # A large JPEG then opens faster.
    image = ImageOps.exif_transpose(image)
{_ON_A_GREY_GROUND if transparent else ""}"""


def _from_deep_pixels(pixel_range: PixelRange) -> str:
    return f"""\
from io import BytesIO
import numpy as np
from PIL import Image

def shrink(values):
    low, span = np.array({list(pixel_range.low)}), np.array({list(pixel_range.span)})
    levels = ((values - low) * (256 / span)).clip(0, 255)
    image = Image.fromarray(levels.astype(np.uint8).squeeze())
"""
