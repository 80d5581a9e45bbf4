"""What an equation's gradient on the sample says of how easy the shape is to approximate."""

import numpy as np

from .confirmation import gradients_at_feet
from .robust import RobustFit

# On singular shapes the gradient is under this share of its median at the second share of the
# points. It was so for 1 of 35 approximations.
_VANISHING, _AT_SINGULAR_POINTS = 0.12, 0.02
# On a closed shape more than this share of the normals point against their mean, even if it is
# sampled ten times as densely at one end.
_TURNED = 0.1


def is_singular(fit: RobustFit, polynomial: np.ndarray) -> bool:
    """Whether its gradient all but vanishes at some of the sample, as at a crossing or a corner."""
    slopes = np.linalg.norm(gradients_at_feet(fit, polynomial), axis=1)
    return bool((slopes < _VANISHING * np.median(slopes)).mean() > _AT_SINGULAR_POINTS)


def is_graph(fit: RobustFit, polynomial: np.ndarray) -> bool:
    """Whether the sampled part faces one way. A Taylor series follows such a patch very closely."""
    gradients = gradients_at_feet(fit, polynomial)
    return bool((gradients @ gradients.mean(axis=0) < 0).mean() < _TURNED)
