from collections.abc import Mapping
from typing import Any, Literal, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from conecl import _core
from conecl._calls import as_array, as_rows, per_axis

Beam: TypeAlias = Literal["cone", "parallel"]
Detector: TypeAlias = Literal["flat", "curved"]

# RTK turns about y, so its point (x, y, z) is our (x, -z, y). This takes ours to RTK's.
_OURS_TO_RTK = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])


def _dozens(data: ArrayLike, name: str, shape: tuple[int, int]) -> NDArray[np.float64]:
    return np.ascontiguousarray(as_rows(data, name, (12,), shape), np.float64)


def _radii(vectors: NDArray[np.float64]) -> NDArray[np.float64]:
    """The distance of each detector's centre from the line through its source along its rows."""
    ray, along = vectors[:, 3:6] - vectors[:, :3], vectors[:, 9:12]
    return np.asarray(np.linalg.norm(np.cross(ray, along), axis=1) / np.linalg.norm(along, axis=1))


def _astra_circle(proj_geom: Mapping[str, Any]) -> NDArray[np.float64]:
    angles = as_array(proj_geom["ProjectionAngles"], "ProjectionAngles", "views")
    sin, cos, zero = np.sin(angles), np.cos(angles), np.zeros(len(angles))
    outward = np.column_stack([sin, -cos, zero])
    is_cone = proj_geom["type"] == "cone"
    return np.hstack(
        [
            outward * (proj_geom["DistanceOriginSource"] if is_cone else 1),
            outward * (-proj_geom["DistanceOriginDetector"] if is_cone else 0),
            np.column_stack([cos, sin, zero]) * proj_geom["DetectorSpacingX"],
            np.column_stack([zero, zero, zero + proj_geom["DetectorSpacingY"]]),
        ]
    )


def _astra_cylinders(proj_geom: Mapping[str, Any]) -> NDArray[np.float64]:
    numbers = as_rows(proj_geom["Vectors"], "Vectors", (13,)).astype(np.float64)
    vectors, radii = numbers[:, :12], numbers[:, 12]
    if not np.allclose(_radii(vectors), radii, rtol=1e-5, atol=0):
        raise ValueError(
            "a curved detector must curve about the source, but the radii in Vectors are not "
            "the detector's distances from it"
        )
    return vectors


class Geometry:
    """Where the source and the detector were in each view, in millimetres.

    `vectors` has 12 numbers a view: the source, the detector's centre, the step from one column to
    the next, and the step from one row to the next. All rays of a parallel beam run as the one from
    that source to that centre does. A curved detector is a cylinder about the line through the
    source along the row step, and its column step is the tangent at its centre.
    """

    # A pickle of an earlier release has neither.
    _beam: Beam = "cone"
    _detector: Detector = "flat"

    def __init__(
        self,
        vectors: ArrayLike,
        *,
        columns: int,
        rows: int,
        beam: Beam = "cone",
        detector: Detector = "flat",
    ) -> None:
        self._vectors = _dozens(vectors, "vectors", (4, 3)).copy()
        self._columns = columns
        self._rows = rows
        native = _core.Geometry(self._vectors, columns, rows, beam, detector)
        self._beam = cast(Beam, native.beam())
        self._detector = cast(Detector, native.detector())

    @staticmethod
    def _of(native: _core.Geometry, columns: int, rows: int) -> "Geometry":
        beam, detector = cast(Beam, native.beam()), cast(Detector, native.detector())
        return Geometry(native.vectors(), columns=columns, rows=rows, beam=beam, detector=detector)

    def _native(self) -> _core.Geometry:
        return _core.Geometry(self._vectors, self._columns, self._rows, self._beam, self._detector)

    @property
    def beam(self) -> Beam:
        return self._beam

    @property
    def detector(self) -> Detector:
        return self._detector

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
        """Of shape (views, 3, 4). Each takes (x, y, z, 1) to (column, row, 1) times the depth.

        For a parallel beam the depth is 1. A curved detector has no matrices, which is an Error.
        """
        return np.reshape(self._native().matrices(), (-1, 3, 4))

    def __repr__(self) -> str:
        views, rows, columns = self.shape
        kind = ", parallel" if self._beam == "parallel" else ""
        kind += ", curved" if self._detector == "curved" else ""
        return f"<conecl.{type(self).__name__}: {views} views of {columns} x {rows} pixels{kind}>"

    @staticmethod
    def from_matrices(matrices: ArrayLike, *, pixel: float, columns: int, rows: int) -> "Geometry":
        """From 3x4 matrices that take millimetres to pixels. `pixel` is the column pitch.

        Third rows of (0, 0, 0, w) mean a parallel beam, whose pitches the matrices give themselves.
        """
        dozens = _dozens(matrices, "matrices", (3, 4))
        return Geometry._of(_core.Geometry.of_matrices(dozens, pixel, columns, rows), columns, rows)

    @staticmethod
    def from_astra(proj_geom: Mapping[str, Any], *, unit: float = 1) -> "Geometry":
        """From any of ASTRA's 3-D geometries, whose unit of length is `unit` millimetres.

        ASTRA's projections are (rows, views, columns), so give `projections.transpose(1, 0, 2)`,
        which copies nothing. Its volumes are laid out as ours are.
        """
        kind = proj_geom["type"]
        if kind in ("cone_vec", "parallel3d_vec"):
            vectors = _dozens(proj_geom["Vectors"], "Vectors", (4, 3)).copy()
        elif kind in ("cone", "parallel3d"):
            vectors = _astra_circle(proj_geom)
        elif kind == "cyl_cone_vec":
            vectors = _astra_cylinders(proj_geom)
        else:
            raise ValueError(
                f"ASTRA's geometry is of type {kind!r}, but must be cone, cone_vec, cyl_cone_vec, "
                "parallel3d or parallel3d_vec"
            )
        is_parallel = kind.startswith("parallel")
        if is_parallel:
            vectors[:, :3] += vectors[:, 3:6]  # ASTRA gives a direction, and we a point.
        return Geometry(
            vectors * unit,
            columns=int(proj_geom["DetectorColCount"]),
            rows=int(proj_geom["DetectorRowCount"]),
            beam="parallel" if is_parallel else "cone",
            detector="curved" if kind == "cyl_cone_vec" else "flat",
        )

    def to_astra(self) -> dict[str, Any]:
        """As ASTRA's "cone_vec", "parallel3d_vec" or "cyl_cone_vec" geometry, in millimetres."""
        kind, vectors = "cone_vec", self._vectors.copy()
        if self._beam == "parallel":
            rays = vectors[:, :3] - vectors[:, 3:6]
            kind, vectors[:, :3] = "parallel3d_vec", rays / np.linalg.norm(rays, axis=1)[:, None]
        elif self._detector == "curved":
            kind, vectors = "cyl_cone_vec", np.column_stack([vectors, _radii(vectors)])
        return {
            "type": kind,
            "DetectorRowCount": self._rows,
            "DetectorColCount": self._columns,
            "Vectors": vectors,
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
        radius: float = 0,
    ) -> "Geometry":
        """From RTK's 3x4 matrices, which take millimetres to millimetres on the detector.

        `spacing`, `origin` and `direction` are those of the projection images' first two axes.
        Without an origin the images are centred. Their array is used as it is. RTK's (x, y, z)
        becomes (x, -z, y); `Grid.from_rtk` and `Volume.to_rtk` convert volumes.

        The matrices tell a parallel beam, but not a curved detector: give that as `radius`, from
        `GetRadiusCylindricalDetector()`. It must curve about the source.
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
        flat = Geometry.from_matrices(ours, pixel=pitch[0], columns=columns, rows=rows)
        return flat if radius == 0 else flat._on_rtk_cylinder(radius, to_detector[1, 0] == 0)

    def _on_rtk_cylinder(self, radius: float, is_level: bool) -> "Geometry":
        if not is_level:
            raise ValueError("direction turns the images, so their rows do not follow the curve")
        made = Geometry._of(self._native().curved(), self._columns, self._rows)
        across = self._vectors[:, 6:9] / np.linalg.norm(self._vectors[:, 6:9], axis=1)[:, None]
        source_offsets = np.sum(self._vectors[:, :3] * across, axis=1)
        if np.max(np.hypot(_radii(made._vectors) - radius, source_offsets)) > 1e-5 * radius:
            raise ValueError(
                f"a curved detector must curve about the source, so radius ({radius}) must be the "
                "SourceToDetectorDistance, and SourceOffsetX must be 0"
            )
        return made


class Circle(Geometry):
    """A source and detector that turn together about z. The names are the scan file's.

    Give `angles` in degrees, or `views`, which are then spread evenly over `arc`. A parallel beam
    uses no distances, and its `pixel` is the pitch at the object. A helix is at height 0 at
    `middle_angle`, by default midway between the first angle and the last; give it to keep some of
    a helix's views where they are.
    """

    def __init__(
        self,
        *,
        source_to_axis: float | None = None,
        source_to_detector: float | None = None,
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
        beam: Beam = "cone",
        detector: Detector = "flat",
        feed_per_turn: float = 0,
        elevation_deg: float = 0,
        axis_offset: float = 0,
        middle_angle: float | None = None,
    ) -> None:
        if beam == "cone" and None in (source_to_axis, source_to_detector):
            raise TypeError("a cone beam needs source_to_axis and source_to_detector")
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
            "beam": beam,
            "detector": detector,
            "feed_per_turn": feed_per_turn,
            "elevation_deg": elevation_deg,
            "axis_offset": axis_offset,
            "middle_angle": middle_angle,
        }
        native = _core.Geometry.of_circle(self._native_circle(), columns, rows)
        super().__init__(native.vectors(), columns=columns, rows=rows, beam=beam, detector=detector)

    def _native_circle(self) -> _core.Circle:
        return _core.Circle(**self._keys)

    @property
    def keys(self) -> dict[str, Any]:
        """What it was made from, by name, but for its columns and rows.

        The keys of other beams, detectors and orbits than the plain circle's appear only if set.
        """
        plain: dict[str, Any] = {"beam": "cone", "detector": "flat", "middle_angle": None}
        plain |= {"feed_per_turn": 0, "elevation_deg": 0, "axis_offset": 0}
        return {k: v for k, v in self._keys.items() if k not in plain or v != plain[k]}

    def replace(self, **changes: Any) -> "Circle":
        """The same circle with other values for some of its `keys`."""
        if changes.get("beam", self._keys["beam"]) != self._keys["beam"] and "pixel" not in changes:
            raise TypeError(
                "another beam needs its pixel too: the pitch at the object for a parallel beam, "
                "and at the detector for a cone"
            )
        return Circle(**(self._keys | changes), columns=self._columns, rows=self._rows)
