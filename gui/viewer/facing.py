"""Turns the view so that a cycle can be seen."""

from dataclasses import asdict

import numpy as np

from ...engine.space.pca import local_pca
from ...engine.space.subsample import some_rows
from ...engine.views.opening import Side
from ..workspace import Workspace
from .scene import Camera

# A view shows a cycle if it keeps this share of its spread in the narrowest of its own directions.
_SHOWN = 0.7
_MOST_ROWS = 200
# The cycle is enlarged until its radius is this share of the view's.
_SMALLEST_RADIUS = 0.25


def face(workspace: Workspace, rows: np.ndarray, degree: int) -> None:
    """A loop is seen face on. Where the axes on show flatten a cycle, its own take their place."""
    embedding, sample, preparation = workspace.embedding, workspace.sample, workspace.preparation
    if not (embedding and sample and preparation and degree):
        return
    rows = rows[some_rows(len(rows), _MOST_ROWS)]
    whole = embedding.positions[rows].astype(float)
    seen = position = whole[:, :3]
    cloud = (preparation.shown if workspace.embedded_steps else sample).cloud
    is_in_columns = workspace.embedding_choice()["view"] == "columns"
    if embedding.lift:
        whole, seen = (sample.cloud if is_in_columns else cloud).points[rows], embedding.lift(seen)
    own, shown = (local_pca(points[None]).spreads[0] for points in (whole, seen))
    narrowest = min(degree, 2, len(own) - 1)
    if shown[narrowest] < _SHOWN * own[narrowest]:
        workspace.set_view("embedding", {"view": "cycle", "columns": [], "rows": rows.tolist()})
        workspace.set_view("camera", Side(0, np.pi / 2)._asdict() if degree == 1 else {})
    elif degree == 1 and not embedding.flat:
        now = Camera.of(embedding, workspace.view("camera", {}))
        workspace.set_view("camera", _facing(position, now))


def _facing(loop: np.ndarray, now: Camera) -> dict[str, float]:
    """With no zoom of its own, a camera takes in the whole cloud."""
    centre, centred, _, axes = (each[0] for each in local_pca(loop[None]))
    normal = np.cross(axes[0], axes[1])
    # Of the loop's two sides, the one that takes the smaller turn.
    x, y, z = normal if normal @ now.rotation(False)[2] >= 0 else -normal
    azimuth = float(np.arctan2(x, -y)) if np.hypot(x, y) > 0.1 else now.azimuth
    elevation = float(np.arctan2(z, x * np.sin(azimuth) - y * np.cos(azimuth)))
    zoom = _SMALLEST_RADIUS / (float(np.linalg.norm(centred, axis=1).max()) or 1)
    side = Side(azimuth, elevation)
    if zoom <= 1:
        return side._asdict()
    return asdict(Camera(*side, zoom, *(-side.rotation[:2] @ centre).tolist()))
