"""The definitions of the dimension diagrams in plain NumPy, for the tests and the benchmark."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist, squareform


def plain_anova(vectors, ambient):
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    angles = np.arccos(np.clip((units @ units.T)[np.triu_indices(len(units), 1)], -1, 1))
    betas = [np.pi**2 / 4, np.pi**2 / 12]
    for d in range(1, ambient):
        betas.append(betas[-2] - 2 / d**2)
    return 1 + np.argmin(abs(np.array(betas[:ambient]) - np.mean((angles - np.pi / 2) ** 2)))


def plain_gap(points, projective):
    singular = np.linalg.svd(points if projective else points - points.mean(0), compute_uv=False)
    singular = singular[projective:]
    if len(singular) == 1:
        return 1
    floor = singular[0] * max(points.shape) * 2.0**-52
    return 1 + np.argmin(np.diff(np.log(np.maximum(singular, floor))))


def plain_diagrams(points, scales, projective=False):
    size, width = points.shape
    boxed, charts, s = points, np.zeros(size), lambda t: t
    distances = squareform(pdist(points))
    if projective:
        points, s = points / np.linalg.norm(points, axis=1, keepdims=True), np.sin
        distances = np.arccos(np.minimum(abs(points @ points.T), 1)) * (1 - np.eye(size))
        charts = abs(points).argmax(axis=1)
        boxed = np.arctan(points / points[np.arange(size), charts][:, None])
    boxed, distances = (boxed - boxed.min(axis=0)) / distances.max(), distances / distances.max()
    pairs = squareform(distances, checks=False)
    tree = linkage(pairs, "single")
    curves = {
        name: [] for name in ("correlation", "box-counting", "ph-curve", "npca", "mle", "anova")
    }

    for scale, later in zip(scales, [*scales[1:], 2 * scales[-1] - scales[-2]], strict=True):
        count = np.sum(pairs <= scale) or np.nan
        slope = np.log(np.sum(pairs <= later) / count) / np.log(s(later) / s(scale))
        curves["correlation"].append(slope)
        boxes = np.unique(np.column_stack([charts, np.floor(boxed / scale)]), axis=0)
        curves["box-counting"].append(-np.log(len(boxes)) / np.log(scale))

        labels, ph, npca = fcluster(tree, scale, "distance"), 0, 0
        for label in np.flatnonzero(np.bincount(labels) > 1):
            rows = np.flatnonzero(labels == label)
            edges = linkage(squareform(distances[np.ix_(rows, rows)], checks=False), "single")[:, 2]
            if edges.any():
                ph += len(rows) * abs(np.log(len(rows)) / np.log(edges.mean()))
                npca += len(rows) * plain_gap(points[rows], projective)
        curves["ph-curve"].append(ph / size)
        curves["npca"].append(npca / size)

        total, mle, anova = 0, 0, 0
        for point, row in zip(points, distances, strict=True):
            near = (row > 0) & (row <= scale)
            if near.sum() >= 2:
                vectors = points[near] - point
                if projective:
                    cosines = (points[near] @ point)[:, None]
                    vectors = (points[near] - cosines * point) * np.sign(cosines)
                total += near.sum()
                mle += near.sum() / np.mean(np.log(s(scale) / s(row[near])))
                anova += near.sum() * plain_anova(vectors, width - projective)
        curves["mle"].append(mle / (total or np.nan))
        curves["anova"].append(anova / (total or np.nan))
    return curves
