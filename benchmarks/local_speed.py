"""Time of the automatic local dimension against scikit-dimension and bare neighbour searches."""

import tracemalloc

import numpy as np
from clouds import Maker
from scipy.spatial import cKDTree
from skdim.id import lPCA
from sklearn.neighbors import NearestNeighbors
from timing import print_table, timed

import variscope
from variscope.engine import work
from variscope.storage.study import forget_recent_samples


def sphere(d, size, ambient, noise):
    maker = Maker(0)
    return maker.turn(maker.sphere(d, size)[0], ambient) + noise * maker.normal(
        size=(size, ambient)
    )


def ours(points, d):
    seconds, result = timed(lambda: variscope.local_dimension(points))
    return seconds, f"{np.mean(result.dimension == d):.1%}"


def bare_query(points):
    """On every core and in tree order, which is its fastest. Building the tree is not counted."""
    tree = cKDTree(points)
    ordered = points[tree.indices]
    return timed(lambda: tree.query(ordered, 32, workers=-1), repeats=1)[0]


class FirstColours(work.Monitor):
    shows_partial = True

    def publish(self, partial):
        raise InterruptedError


def first_colours(points):
    try:
        with work.monitored(FirstColours()):
            variscope.local_dimension(points)
    except InterruptedError:
        pass


def peak_gigabytes(points):
    forget_recent_samples()
    tracemalloc.start()
    variscope.local_dimension(points)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return (peak + points.nbytes) / 1e9


def rows():
    for d, size in (2, 10_000), (5, 20_000):
        points = sphere(d, size, 10, 0.01)
        seconds, right = ours(points, d)
        peer, _ = timed(lambda x=points: lPCA().fit_transform_pw(x, n_neighbors=100), repeats=1)
        case = f"{d}-sphere, {size:,} in R¹⁰: pointwise lPCA"
        yield case, "≥ 5× faster", right, seconds, peer, f"{peer / seconds:.1f}× faster"
    for noise in 0, 0.001:
        points = sphere(2, 1_000_000, 10, noise)
        (seconds, right), peer = ours(points, 2), bare_query(points)
        case = f"2-sphere, noise {noise}, 1,000,000 in R¹⁰: cKDTree query"
        yield case, "≤ 3× its time", right, seconds, peer, f"{seconds / peer:.1f}× its time"
    yield "the same: first colours", "≤ 2 s", "", timed(lambda: first_colours(points))[0], "", ""
    yield "the same: peak of arrays", "≤ 2 GB", "", f"{peak_gigabytes(points):.2f} GB", "", ""
    points = sphere(5, 20_000, 768, 0.01)
    seconds, right = ours(points, 5)
    peer, _ = timed(lambda: NearestNeighbors(n_neighbors=32).fit(points).kneighbors(), repeats=1)
    case = "5-sphere, 20,000 in R⁷⁶⁸: scikit-learn's 32 neighbours"
    yield case, "", right, seconds, peer, f"{peer / seconds:.1f}× faster"


if __name__ == "__main__":
    for ambient in 10, 768:
        variscope.local_dimension(sphere(5, 1000, ambient, 0.1))
    print_table(["case: peer", "target", "right", "ours (s)", "peer (s)", "ratio"], rows())
