from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from conecl import _core
from conecl._calls import as_array, as_rows, per_axis

# RTK turns about y, so its point (x, y, z) is our (x, -z, y). This takes ours to RTK's.
_OURS_TO_RTK = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])


def _dozens(data: ArrayLike, name: str, shape: tuple[int, int]) -> NDArray[np.float64]:
    return np.ascontiguousarray(as_rows(data, name, (12,), shape), np.float64)


class Geometry:
    """Where the source and the flat detector were in each view, in millimetres.

    `vectors` has 12 numbers a view: the source, the detector's centre, the step from one column to
    the next, and the step from one row to the next.
    """

    def __init__(self, vectors: ArrayLike, *, columns: int, rows: int) -> None:
        self._vectors = _dozens(vectors, "vectors", (4, 3)).copy()
        self._columns = columns
        self._rows = rows
        self._native()

    def _native(self) -> _core.Geometry:
        return _core.Geometry(self._vectors, self._columns, self._rows)

    @property
    def shape(self) -> tuple[int, int, int]:
        """That of its projections: views, rows and columns."""
        return len(self._vectors), self._rows, self._columns

    @property
    def vectors(self) -> NDArray[np.float64]:
        """Of shape (views, 12), and read-only."""
        view = self._vectors.view()
        view.flags.writeable = False
        return view

    @property
    def matrices(self) -> NDArray[np.float64]:
        """Of shape (views, 3, 4). Each takes (x, y, z, 1) to (column, row, 1) times the depth."""
        return np.reshape(self._native().matrices(), (-1, 3, 4))

    def __repr__(self) -> str:
        views, rows, columns = self.shape
        return f"<conecl.{type(self).__name__}: {views} views of {columns} x {rows} pixels>"

    @staticmethod
    def from_matrices(matrices: ArrayLike, *, pixel: float, columns: int, rows: int) -> "Geometry":
        """From 3x4 matrices that take millimetres to pixels. `pixel` is the column pitch."""
        dozens = _dozens(matrices, "matrices", (3, 4))
        native = _core.Geometry.of_matrices(dozens, pixel, columns, rows)
        return Geometry(native.vectors(), columns=columns, rows=rows)

    @staticmethod
    def from_astra(proj_geom: Mapping[str, Any], *, unit: float = 1) -> "Geometry":
        """From ASTRA's "cone_vec" or "cone" geometry, whose unit of length is `unit` millimetres.

        ASTRA's projections are (rows, views, columns), so give `projections.transpose(1, 0, 2)`,
        which copies nothing. Its volumes are laid out as ours are.
        """
        kind = proj_geom["type"]
        if kind == "cone_vec":
            vectors = _dozens(proj_geom["Vectors"], "Vectors", (4, 3))
        elif kind == "cone":
            angles = as_array(proj_geom["ProjectionAngles"], "ProjectionAngles", "views")
            sin, cos, zero = np.sin(angles), np.cos(angles), np.zeros(len(angles))
            outward = np.column_stack([sin, -cos, zero])
            vectors = np.hstack(
                [
                    outward * proj_geom["DistanceOriginSource"],
                    outward * -proj_geom["DistanceOriginDetector"],
                    np.column_stack([cos, sin, zero]) * proj_geom["DetectorSpacingX"],
                    np.column_stack([zero, zero, zero + proj_geom["DetectorSpacingY"]]),
                ]
            )
        else:
            raise ValueError(f"ASTRA's geometry is of type {kind!r}, but must be cone or cone_vec")
        columns, rows = int(proj_geom["DetectorColCount"]), int(proj_geom["DetectorRowCount"])
        return Geometry(vectors * unit, columns=columns, rows=rows)

    def to_astra(self) -> dict[str, Any]:
        """As ASTRA's "cone_vec" geometry, in millimetres."""
        return {
            "type": "cone_vec",
            "DetectorRowCount": self._rows,
            "DetectorColCount": self._columns,
            "Vectors": self._vectors.copy(),
        }

    @staticmethod
    def from_rtk(
        matrices: ArrayLike,
        *,
        spacing: ArrayLike,
        columns: int,
        rows: int,
        origin: ArrayLike | None = None,
        direction: ArrayLike = ((1, 0), (0, 1)),
    ) -> "Geometry":
        """From RTK's 3x4 matrices, which take millimetres to millimetres on the detector.

        `spacing`, `origin` and `direction` are those of the projection images' first two axes.
        Without an origin the images are centred. Their array is used as it is. RTK's (x, y, z)
        becomes (x, -z, y); `Grid.from_rtk` and `Volume.to_rtk` convert volumes.
        """
        pitch = per_axis(spacing, "spacing", 2)
        if not np.all(pitch > 0):
            raise ValueError(f"spacing is {spacing!r}, but must be above 0")
        to_detector = np.eye(3)
        to_detector[:2, :2] = as_array(direction, "direction", "2, 2") * pitch
        centred = to_detector[:2, :2] @ [(1 - columns) / 2, (1 - rows) / 2]
        to_detector[:2, 2] = centred if origin is None else per_axis(origin, "origin", 2)
        theirs = _dozens(matrices, "matrices", (3, 4)).reshape(-1, 3, 4)
        ours = np.linalg.inv(to_detector) @ theirs @ _OURS_TO_RTK
        return Geometry.from_matrices(ours, pixel=pitch[0], columns=columns, rows=rows)


class Circle(Geometry):
    """A source and detector that turn together about z. The names are the scan file's.

    Give `angles` in degrees, or `views`, which are then spread evenly over `arc`.
    """

    def __init__(
        self,
        *,
        source_to_axis: float,
        source_to_detector: float,
        pixel: ArrayLike,
        columns: int,
        rows: int,
        views: int | None = None,
        arc: float | None = None,
        first_angle: float | None = None,
        angles: ArrayLike | None = None,
        centre_offset_px: float = 0,
        row_offset_px: float = 0,
        roll_deg: float = 0,
    ) -> None:
        if angles is None and views is not None:
            angles = _core.even_angles(views, 360 if arc is None else arc, first_angle or 0)
        elif angles is None or (views, arc, first_angle) != (None, None, None):
            raise TypeError("give either angles, or views with an optional arc and first_angle")
        self._keys: dict[str, Any] = {
            "source_to_axis": source_to_axis,
            "source_to_detector": source_to_detector,
            "pixel": tuple(per_axis(pixel, "pixel", 2)),
            "angles": tuple(as_array(angles, "angles", "views").astype(float)),
            "centre_offset_px": centre_offset_px,
            "row_offset_px": row_offset_px,
            "roll_deg": roll_deg,
        }
        native = _core.Geometry.of_circle(self._native_circle(), columns, rows)
        super().__init__(native.vectors(), columns=columns, rows=rows)

    def _native_circle(self) -> _core.Circle:
        return _core.Circle(*self._keys.values())

    @property
    def keys(self) -> dict[str, Any]:
        """Its distances, pixel, angles, offsets and roll, by name."""
        return dict(self._keys)

    def replace(self, **changes: Any) -> "Circle":
        """The same circle with other values for some of its `keys`."""
        return Circle(**(self._keys | changes), columns=self._columns, rows=self._rows)
