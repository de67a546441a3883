from typing import Any

from numpy.typing import ArrayLike, NDArray

from conecl import _core
from conecl._calls import PathLike, as_array


def as_picture(image: ArrayLike, name: str = "the image") -> NDArray[Any]:
    """With an axis of channels, also if it is grey."""
    array = as_array(image, name)
    if array.ndim not in (2, 3):
        raise ValueError(
            f"{name} has shape {array.shape}, but must be (rows, columns) or "
            "(rows, columns, channels)"
        )
    return array if array.ndim == 3 else array[..., None]


def read_image(path: PathLike) -> NDArray[Any]:
    """A picture in its stored type: (rows, columns), with a last axis if it is RGB or RGBA."""
    return _core.read_image(path)


def write_image(path: PathLike, image: ArrayLike) -> None:
    """Writes the format of the extension. The file appears only when whole."""
    _core.write_image(path, as_picture(image))
