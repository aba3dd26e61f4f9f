"""From SVG to pixels, alike on every machine: it needs no display and no system fonts."""

import io

import numpy as np
from numpy.typing import NDArray

from planets_env.core.errors import InvalidInput, MissingExtra

Pixels = NDArray[np.uint8]


def to_png(svg: str, zoom: float = 1.0) -> bytes:
    """A drawing as the bytes of a PNG file. At `zoom=1` it has 1280 by 720 pixels."""
    try:
        import resvg_py
        from font_roboto import font_files
    except ImportError as error:
        raise MissingExtra("Turning a drawing into pixels", "render") from error
    if not 0.1 <= zoom <= 8:
        raise InvalidInput(f"zoom must be from 0.1 to 8, not {zoom!r}.")
    fonts = [font_files["Roboto"], font_files["RobotoBold"]]
    try:
        return resvg_py.svg_to_bytes(svg, zoom=zoom, skip_system_fonts=True, font_files=fonts)
    except ValueError as error:
        raise InvalidInput(f"This is not a drawing in SVG: {error}.") from None


def rasterize(svg: str, zoom: float = 1.0) -> Pixels:
    """A drawing as a new RGB array of (height, width, 3). Both are even, as video codecs want."""
    try:
        from PIL import Image
    except ImportError as error:
        raise MissingExtra("Turning a drawing into pixels", "render") from error
    with Image.open(io.BytesIO(to_png(svg, zoom))) as image:
        even = 0, 0, image.width // 2 * 2, image.height // 2 * 2
        return np.array(image.crop(even).convert("RGB"))
