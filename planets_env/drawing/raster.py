"""From SVG to pixels, alike on every machine: it needs no display and no system fonts."""

import io
from importlib import import_module

import numpy as np
from numpy.typing import NDArray

from planets_env.utils.errors import InvalidInput, MissingExtra

Pixels = NDArray[np.uint8]


def check_rasterizer(zoom: float = 1.0) -> None:
    """Raise now what drawing at this zoom would raise later."""
    try:
        for module in ("resvg_py", "font_roboto", "PIL.Image"):
            import_module(module)
    except ImportError as error:
        raise MissingExtra("Turning a drawing into pixels", "render") from error
    if not 0.1 <= zoom <= 8:
        raise InvalidInput(f"zoom must be from 0.1 to 8, not {zoom!r}.")


def to_png(svg: str, zoom: float = 1.0) -> bytes:
    """A drawing as the bytes of a PNG file. At `zoom=1` it has 1280 by 720 pixels."""
    check_rasterizer(zoom)
    from font_roboto import font_files
    from resvg_py import svg_to_bytes

    fonts = [font_files["Roboto"], font_files["RobotoBold"]]
    try:
        return svg_to_bytes(svg, zoom=zoom, skip_system_fonts=True, font_files=fonts)
    except ValueError as error:
        raise InvalidInput(f"This is not a drawing in SVG: {error}.") from None


def rasterize(svg: str, zoom: float = 1.0) -> Pixels:
    """A drawing as a new RGB array of (height, width, 3). Both are even, as video codecs want."""
    png = to_png(svg, zoom)
    from PIL import Image

    with Image.open(io.BytesIO(png)) as image:
        even = 0, 0, image.width // 2 * 2, image.height // 2 * 2
        return np.array(image.crop(even).convert("RGB"))
