"""What the canvases draw: the camera, the points and the things laid over them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from ...engine.views.embedding import BULK_RADIUS, Embedding, Ruler
from ...engine.views.opening import Side
from ...storage.project import SELECTED
from ..colouring import Colouring, rgb
from ..theme import Colours

#: The share of the background's colour in the farthest points, and in those outside a selection.
DEPTH_FADE, UNSELECTED_FADE = 0.5, 0.82
#: How much darker a point is at its edge.
RIM_SHADE = 0.22


def captioned(embedding: Embedding, is_prepared: bool, has_steps: bool) -> str:
    """Where a sample has steps, its caption says on which side of them the picture is."""
    if is_prepared:
        return f"As prepared · {embedding.caption}"
    return f"As given · {embedding.caption}" if has_steps else embedding.caption


@dataclass(frozen=True)
class Camera:
    """An orthographic camera, so that lengths on screen compare. Its third axis faces the user."""

    azimuth: float
    elevation: float
    zoom: float = 1.0
    pan_x: float = 0.0
    pan_y: float = 0.0

    @classmethod
    def of(cls, embedding: Embedding, moved: dict[str, float]) -> Self:
        """`moved` holds the fields that the user has set."""
        return cls(**embedding.side._asdict() | moved)

    def rotation(self, flat: bool) -> np.ndarray:
        return np.eye(3) if flat else Side(self.azimuth, self.elevation).rotation

    def pixels_per_unit(self, width: float, height: float) -> float:
        return self.zoom * min(width, height) / 2

    def orbited(self, dx: float, dy: float) -> Self:
        return replace(self, azimuth=self.azimuth - dx / 130, elevation=self.elevation + dy / 130)

    def panned(self, dx: float, dy: float, width: float, height: float) -> Self:
        scale = self.pixels_per_unit(width, height)
        return replace(self, pan_x=self.pan_x + dx / scale, pan_y=self.pan_y - dy / scale)

    def zoomed(self, factor: float, dx: float, dy: float, width: float, height: float) -> Self:
        """Zoom about the pixel that lies (dx, dy) from the centre."""
        centred = self.panned(-dx, -dy, width, height)
        zoom = min(max(self.zoom * factor, 1e-3), 1e5)
        return replace(centred, zoom=zoom).panned(dx, dy, width, height)


@dataclass(frozen=True)
class PlacedOverlay:
    """An `Overlay` with its vertices in the view's coordinates.

    `dots` holds a size from 0 to 1 for each vertex that is marked. `colour` names an attribute of
    the theme's colours, and `inks` may give each dot a colour of its own instead.
    """

    vertices: np.ndarray
    dots: np.ndarray | None = None
    edges: np.ndarray | None = None
    triangles: np.ndarray | None = None
    colour: str = "highlight"
    bold: bool = True
    inks: np.ndarray | None = None

    def dot_inks(self, colours: Colours) -> np.ndarray:
        """Red, green and blue from 0 to 255, for each vertex."""
        ink = rgb(getattr(colours, self.colour)) if self.inks is None else self.inks
        return np.broadcast_to(ink, (len(self.vertices), 3))

    def shading(self, rotation: np.ndarray) -> np.ndarray:
        """Each triangle's opacity: denser where it is seen edge-on, which shows the form."""
        a, b, c = self.vertices[self.triangles].transpose(1, 0, 2)
        normals = np.cross(b - a, c - a)
        facing = np.abs(normals @ rotation[2]) / (np.linalg.norm(normals, axis=1) + 1e-30)
        return 0.42 - 0.28 * facing


@dataclass(frozen=True)
class Scene:
    positions: np.ndarray
    colouring: Colouring
    marks: np.ndarray
    style: dict[str, Any]
    colours: Colours
    camera: Camera = Camera(*Side())
    flat: bool = False
    overlays: tuple[PlacedOverlay, ...] = ()
    ruler: Ruler | None = None
    #: Points and lines are this many times as large as on screen.
    enlargement: float = 1.0

    @property
    def point_size(self) -> float:
        """In pixels: the user's choice, or one that suits the number of points."""
        suitable = float(np.clip(36 / len(self.positions) ** 0.26, 1.6, 9))
        return self.enlargement * (self.style["size"] or suitable)

    @property
    def dot_size(self) -> float:
        """That of an overlay's dot of size 1."""
        return self.point_size + 7 * self.enlargement

    @property
    def has_ticks(self) -> bool:
        return bool(self.ruler and self.ruler.names and self.style["axes"] == "ticks")

    @property
    def depth_fade(self) -> float:
        return DEPTH_FADE if self.style["depth"] and not self.flat else 0.0

    @cached_property
    def has_selection(self) -> bool:
        return bool((self.marks == SELECTED).any())

    def transform(self, width: float, height: float) -> tuple[np.ndarray, np.ndarray]:
        """`positions @ matrix + offset` is x and y in pixels from the top left, and nearness."""
        scale = self.camera.pixels_per_unit(width, height)
        matrix = self.camera.rotation(self.flat).T * [scale, -scale, 1]
        offset = [width / 2 + self.camera.pan_x * scale, height / 2 - self.camera.pan_y * scale, 0]
        return matrix.astype(np.float32), np.array(offset, np.float32)

    def bulk(self) -> np.ndarray:
        """Some positions that show how far the points reach, but for far outliers."""
        some = slice(None, None, 1 + len(self.positions) // 20_000)
        positions = self.positions[some]
        is_near = np.linalg.norm(positions, axis=1) < BULK_RADIUS
        return positions[is_near] if is_near.any() else positions

    def outline(self) -> np.ndarray:
        """Positions that a fitted view must show: the bulk, or the box that the axes lie on."""
        return self.ruler.corners() if self.ruler and self.has_ticks else self.bulk()

    def project(self, positions: np.ndarray, width: float, height: float) -> np.ndarray:
        """Three rows: x, y and nearness."""
        matrix, offset = self.transform(width, height)
        return matrix.T @ positions.T + offset[:, None]

    def unproject(self, x: float, y: float, width: float, height: float) -> np.ndarray:
        """The position under a pixel, in the plane through the centre that faces the user."""
        matrix, offset = self.transform(width, height)
        return np.linalg.solve(matrix.T, [x, y, 0] - offset)
