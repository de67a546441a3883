from collections.abc import Sequence
import os
from typing import Annotated, Any

import numpy
from numpy.typing import NDArray

def version() -> str: ...
def list_devices() -> list[dict[str, Any]]: ...
def choose_device(choice: str, config: str | os.PathLike | None) -> int: ...
def choose_devices(arg: str, /) -> list[int]: ...

class Device:
    def __init__(self, index: int) -> None: ...

class Circle:
    def __init__(
        self,
        source_to_axis: float | None,
        source_to_detector: float | None,
        pixel: Sequence[float],
        angles: Sequence[float],
        centre_offset_px: float,
        row_offset_px: float,
        roll_deg: float,
        beam: str = "cone",
        detector: str = "flat",
        feed_per_turn: float = 0.0,
        elevation_deg: float = 0.0,
        axis_offset: float = 0.0,
        middle_angle: float | None = None,
    ) -> None: ...

def even_angles(views: int, arc: float, first_angle: float) -> list[float]: ...

class Geometry:
    def __init__(
        self,
        vectors: Annotated[
            NDArray[numpy.float64], dict(shape=(None, 12), order="C", device="cpu", writable=False)
        ],
        columns: int,
        rows: int,
        beam: str,
        detector: str,
    ) -> None: ...
    @staticmethod
    def of_circle(arg0: Circle, arg1: int, arg2: int, /) -> Geometry: ...
    @staticmethod
    def of_matrices(
        arg0: Annotated[
            NDArray[numpy.float64], dict(shape=(None, 12), order="C", device="cpu", writable=False)
        ],
        arg1: float,
        arg2: int,
        arg3: int,
        /,
    ) -> Geometry: ...
    def curved(self) -> Geometry: ...
    def beam(self) -> str: ...
    def detector(self) -> str: ...
    def vectors(self) -> NDArray[numpy.float64]: ...
    def matrices(self) -> NDArray[numpy.float64]: ...

class Projections:
    @staticmethod
    def of_array(arg: object, /) -> Projections: ...
    def shape(self) -> list[int]: ...
    def dtype(self) -> str: ...
    def read(self, views: Sequence[int], listener: object) -> NDArray: ...

def sample_phantom(arg: float, /) -> list[list[float]]: ...
def project(
    arg0: Sequence[Sequence[float]], arg1: Geometry, arg2: float, arg3: float, arg4: int, /
) -> Projections: ...
def scan_keys() -> list[str]: ...
def require_compatible_keys(arg: Sequence[str], /) -> None: ...

class Settings:
    def __init__(self) -> None: ...
    @staticmethod
    def read(arg0: str | os.PathLike, arg1: object, /) -> Settings: ...
    def with_overrides(self, arg: dict[str, bytes], /) -> Settings: ...
    def find_unstated(self) -> None: ...
    def needs_aligning(self) -> bool: ...
    def open(self, device: Device | None, listener: object) -> dict[str, Any]: ...

def parse_bytes(arg: str, /) -> int: ...
def check_grid(arg: object, /) -> None: ...

class Voxels:
    @staticmethod
    def of_array(arg0: object, arg1: object, /) -> Voxels: ...
    @staticmethod
    def of_file(arg0: str | os.PathLike, arg1: object, /) -> Voxels: ...
    def grid(self) -> dict[str, Any]: ...
    def read(self, arg: object, /) -> NDArray: ...
    def write(self, arg0: str | os.PathLike, arg1: object, /) -> None: ...
    def write_converted(
        self,
        path: str | os.PathLike,
        type: str,
        range: Sequence[float] | None,
        find_range: bool,
        listener: object,
    ) -> None: ...

def read_segments(arg: str | os.PathLike, /) -> NDArray[numpy.int32]: ...
def voxelise(
    arg0: Device,
    arg1: Annotated[
        NDArray[numpy.int32], dict(shape=(None, 6), order="C", device="cpu", writable=False)
    ],
    arg2: object,
    arg3: int,
    /,
) -> NDArray: ...
def trace_chains(
    arg0: Device,
    arg1: Annotated[
        NDArray[numpy.int32], dict(shape=(None, 6), order="C", device="cpu", writable=False)
    ],
    arg2: object,
    /,
) -> dict[str, Any]: ...

class RegridTarget:
    @staticmethod
    def of(
        output: str | os.PathLike | None, stored: Settings | None, memory: int
    ) -> RegridTarget: ...

class Changes:
    @staticmethod
    def of(
        crop: Sequence[int] | None,
        flip: str,
        rotate: str,
        bin: Sequence[int] | None,
        voxel: Sequence[float] | None,
        fill: float,
        reset_axes: bool,
    ) -> Changes: ...

def convert(
    arg0: Device, arg1: object, arg2: Changes, arg3: RegridTarget, arg4: object, /
) -> dict[str, Any]: ...
def stitch(
    arg0: Device,
    arg1: list,
    arg2: Sequence[Sequence[float]],
    arg3: float,
    arg4: RegridTarget,
    arg5: object,
    /,
) -> dict[str, Any]: ...

class FdkOptions:
    @staticmethod
    def of(
        settings: Settings,
        flat: Annotated[
            NDArray[numpy.float32],
            dict(shape=(None, None), order="C", device="cpu", writable=False),
        ]
        | None,
        dark: Annotated[
            NDArray[numpy.float32],
            dict(shape=(None, None), order="C", device="cpu", writable=False),
        ]
        | None,
        flat_after: Annotated[
            NDArray[numpy.float32],
            dict(shape=(None, None), order="C", device="cpu", writable=False),
        ]
        | None,
    ) -> FdkOptions: ...
    @property
    def is_plain_fdk(self) -> bool: ...

def make_grid(arg0: Geometry, arg1: Settings, /) -> dict[str, Any]: ...
def solve(
    devices: Sequence[Device],
    projections: Projections,
    geometry: Geometry,
    options: FdkOptions,
    grid: object,
    first_slice: int,
    out: object,
    start: Annotated[NDArray[numpy.float32], dict(order="C", device="cpu", writable=False)] | None,
    each: object,
    listener: object,
) -> dict[str, Any]: ...
def align(
    arg0: Device,
    arg1: Projections,
    arg2: Circle,
    arg3: FdkOptions,
    arg4: bool,
    arg5: bool,
    arg6: object,
    /,
) -> dict[str, Any]: ...
def reconstruct(
    arg0: Sequence[Device],
    arg1: Settings,
    arg2: str | os.PathLike,
    arg3: str | os.PathLike,
    arg4: bool,
    arg5: object,
    /,
) -> dict[str, Any]: ...

class DeviceArray:
    @staticmethod
    def zeros(arg0: Device, arg1: int, /) -> DeviceArray: ...
    @staticmethod
    def of(
        arg0: Device,
        arg1: Annotated[NDArray[numpy.float32], dict(order="C", device="cpu", writable=False)],
        /,
    ) -> DeviceArray: ...
    def upload(
        self,
        arg: Annotated[NDArray[numpy.float32], dict(order="C", device="cpu", writable=False)],
        /,
    ) -> None: ...
    def download(
        self, out: Annotated[NDArray[numpy.float32], dict(order="C", device="cpu")]
    ) -> None: ...

class Projector:
    @staticmethod
    def of(
        arg0: Sequence[Device], arg1: Geometry, arg2: object, arg3: int, arg4: object, /
    ) -> Projector: ...
    def forward(
        self,
        volume: Voxels,
        out: Annotated[NDArray[numpy.float32], dict(order="C", device="cpu")],
        subset: Sequence[int],
        listener: object,
    ) -> None: ...
    def adjoint(
        self,
        views: Annotated[NDArray[numpy.float32], dict(order="C", device="cpu", writable=False)],
        out: Annotated[NDArray[numpy.float32], dict(order="C", device="cpu")],
        subset: Sequence[int],
        listener: object,
    ) -> None: ...
    def forward_on_device(
        self, arg0: DeviceArray, arg1: DeviceArray, arg2: Sequence[int], arg3: object, /
    ) -> None: ...
    def adjoint_on_device(
        self, arg0: DeviceArray, arg1: DeviceArray, arg2: Sequence[int], arg3: object, /
    ) -> None: ...

def factor_fdk(
    arg0: Device, arg1: Geometry, arg2: FdkOptions, arg3: object, arg4: object, /
) -> dict[str, Any]: ...

class Mesh:
    def __init__(
        self,
        vertices: Annotated[
            NDArray[numpy.float32], dict(shape=(None, 3), order="C", device="cpu", writable=False)
        ],
        triangles: Annotated[
            NDArray[numpy.uint32], dict(shape=(None, 3), order="C", device="cpu", writable=False)
        ],
        normals: Annotated[
            NDArray[numpy.float32], dict(shape=(None, 3), order="C", device="cpu", writable=False)
        ],
    ) -> None: ...
    @staticmethod
    def read(arg: str | os.PathLike, /) -> Mesh: ...
    def write(self, arg: str | os.PathLike, /) -> None: ...
    def vertices(self) -> NDArray[numpy.float32]: ...
    def normals(self) -> NDArray[numpy.float32]: ...
    def triangles(self) -> NDArray[numpy.uint32]: ...
    def measure(self) -> dict[str, Any]: ...
    def smoothed(self, arg0: Device, arg1: str, arg2: int, arg3: float, /) -> Mesh: ...
    def simplified(self, triangles: int | None, error: float | None, listener: object) -> Mesh: ...
    def without_small_components(self, min_triangles: int, keep_largest: int | None) -> Mesh: ...
    def render(self, arg0: int, arg1: float, arg2: float, /) -> NDArray: ...

def marching_cubes(
    arg0: Sequence[Device],
    arg1: Voxels,
    arg2: str,
    arg3: str,
    arg4: bool,
    arg5: bool,
    arg6: int,
    arg7: object,
    /,
) -> dict[str, Any]: ...
def list_filters() -> list[list[str]]: ...

class FrameFilter:
    def apply(self, arg: object, /) -> NDArray: ...
    def measurements(self) -> list[dict[str, Any]]: ...

class FilterChain:
    @staticmethod
    def of_text(arg: str, /) -> FilterChain: ...
    @staticmethod
    def of_steps(arg: Sequence[str], /) -> FilterChain: ...
    def filter_picture(self, arg0: Device, arg1: object, /) -> dict[str, Any]: ...
    def filter_voxels(
        self, arg0: Device, arg1: Voxels, arg2: bool, arg3: int, arg4: object, /
    ) -> dict[str, Any]: ...
    def for_frames_like(self, arg0: Device, arg1: object, /) -> FrameFilter: ...

def read_image(arg: str | os.PathLike, /) -> NDArray: ...
def write_image(arg0: str | os.PathLike, arg1: object, /) -> None: ...

class Comparer:
    @staticmethod
    def of(
        device: Device,
        reference: object,
        range: Sequence[float] | None = None,
        bins: int = 0,
        keypoints: bool = ...,
        threshold: float = 4e-05,
        max_keypoints: int = 4000,
        ratio: float = 0.7,
        max_bhattacharyya: float = 1.0,
        min_matched_share: float = 0.0,
    ) -> Comparer: ...
    def compare(self, arg: object, /) -> dict[str, Any]: ...
