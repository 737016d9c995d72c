"""Pictures of images."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from numpy.typing import ArrayLike


def plot_images(
    ax: Axes, images: ArrayLike, *, columns: int = 4, slots: int = 0, limit: float = 1.5
) -> None:
    """Square images, one a row, as tiles: white is 0, blue positive, red negative.

    Colours saturate at ±`limit`. The grid has room for at least `slots` images.
    """
    images = np.asarray(images, dtype=float)
    side = round(images.shape[1] ** 0.5)
    if side**2 != images.shape[1]:
        raise ValueError(f"images must be square, but each has {images.shape[1]} pixels")
    rows = -(-max(len(images), slots, 1) // columns)
    sheet = np.full((rows * (side + 1) + 1, columns * (side + 1) + 1, 4), 225, np.uint8)
    sheet[..., 3] = 255
    tiles = colormaps["RdBu"](0.5 + images / (2 * limit), bytes=True).reshape(-1, side, side, 4)
    for k, tile in enumerate(tiles):
        y, x = 1 + (side + 1) * np.array(divmod(k, columns))
        sheet[y : y + side, x : x + side] = tile
    ax.imshow(sheet, interpolation="nearest")
    ax.set_axis_off()
