"""The forks of a noisy curve, from the wire that is traced through it."""

import numpy as np

from ..space.spaces import CoordinateSpace, Euclidean
from ..topology.branching.placing import placed
from ..topology.branching.tracing import traced
from .cones import are_apart
from .limits import CLEAR
from .loci import Marks
from .patches import patch_size


def traced_forks(space: CoordinateSpace, noise: float, seed: int) -> tuple[Marks, bool, bool]:
    """The forks that most tracings agree on, whether they find a wire, and whether some dissent.

    A wire pools the whole of each arm, so it sees a fork that noise hides from any one patch.
    """
    points, _, rows = placed(space, seed)
    trace = traced(points[rows], seed)
    forks = trace.wire.vertices[trace.wire.degrees > 2]
    rivals = {bool(count) for (_, count), _ in trace.forms[:2]}
    is_doubtful = len(rivals) > 1 and not trace.is_agreed
    if is_doubtful or not len(forks):
        return Marks(space.coordinates[:0], np.zeros(0)), len(trace.wire.edges) > 0, is_doubtful
    nearest = rows[Euclidean(points[rows]).nearest_to(forks).indices[:, 0]]
    nearest = nearest[~are_apart(space, space.coordinates[nearest], noise)]
    radii = space.nearest(patch_size(1), nearest).distances[:, -1]
    return Marks(space.coordinates[nearest], np.maximum(radii, CLEAR * noise)), True, False
