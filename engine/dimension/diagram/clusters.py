"""The dimension diagrams that look at single-linkage clusters: the PH curve and NPCA."""

import numpy as np

from ...space.graphs import component_labels
from ...space.pca import gap_dimension, singular_values
from ...space.spaces import CoordinateSpace, Space
from ...space.spanning_tree import spanning_tree
from ...work import map_chunks, progress


class Clusters:
    """Each row's cluster at each of the ascending `scales`, which are shares of `diameter`."""

    def __init__(self, space: Space, scales: np.ndarray, diameter: float) -> None:
        self._edges, lengths = spanning_tree(space)
        self.lengths = np.where(lengths > space.resolution, lengths / diameter, 0)
        # Scales that admit the same number of the tree's edges share their clusters.
        self._edge_counts, self._step_of_scale = np.unique(
            np.searchsorted(self.lengths, scales, side="right"), return_inverse=True
        )
        self._size = space.size

    def ph_curve(self) -> np.ndarray:
        values = []
        for count in self._edge_counts:
            labels = component_labels(self._size, self._edges[:count])
            sizes = np.bincount(labels)
            totals = np.bincount(labels[self._edges[:count, 0]], self.lengths[:count], len(sizes))
            sizes, totals = sizes[totals > 0], totals[totals > 0]
            with np.errstate(divide="ignore"):
                values.append(sizes @ np.abs(np.log(sizes) / np.log(totals / (sizes - 1))))
            progress(len(values) / len(self._edge_counts))
        return np.array(values)[self._step_of_scale] / self._size

    def npca_curve(self, space: CoordinateSpace) -> np.ndarray:
        def total(step: slice) -> int:
            labels = component_labels(self._size, self._edges[: self._edge_counts[step.start]])
            sizes = np.bincount(labels)[labels]
            order, found = np.lexsort((labels, sizes)), 0
            for size in np.unique(sizes[sizes > 1]):
                points = space.coordinates[order[sizes[order] == size].reshape(-1, size)]
                singular = singular_values(points, space.homogeneous)
                spread = singular.max(axis=1) > space.resolution * size
                found += size * gap_dimension(singular[spread], max(points.shape[1:])).sum()
            return found

        return (
            np.array(map_chunks(total, len(self._edge_counts), 1))[self._step_of_scale] / self._size
        )
