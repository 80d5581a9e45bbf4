"""What a panel draws on the cloud."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np


class Toggle(NamedTuple):
    """What the user knows an overlay as, and the key of the view that turns it off if False."""

    title: str
    key: str


@dataclass(frozen=True)
class Overlay:
    """Something to draw on the cloud, with its vertices in the sample's own space.

    They are the sample's `rows`, or `points` of the space that `steps` lead to, or with neither,
    all its rows. With `rings`, each dot keeps its row's colour inside a ring of `colour`. The other
    fields are those of the viewer's `PlacedOverlay`.
    """

    rows: np.ndarray | None = None
    points: np.ndarray | None = None
    dots: np.ndarray | None = None
    edges: np.ndarray | None = None
    triangles: np.ndarray | None = None
    colour: str = "highlight"
    bold: bool = True
    steps: tuple[dict[str, Any], ...] = ()
    rings: bool = False
    #: With one, it stays when its panel goes out of sight.
    toggle: Toggle | None = None
