"""Two suites of generated clouds with each point's true dimension; NaN marks an outlier.

A seed changes the sizes, the noise and the rotation as well as the points. Shapes have about unit
radius. A part is a pair of points and their dimension.
"""

from functools import partial

import numpy as np


class Maker:
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.uniform, self.normal = self.random.uniform, self.random.normal

    def between(self, low, high):
        return float(np.exp(self.uniform(np.log(low), np.log(high))))

    def count(self, low=500, high=10_000):
        return int(self.between(low, high))

    def angles(self, size, count=None):
        return self.uniform(0, 2 * np.pi, size if count is None else (size, count))

    def turn(self, points, ambient):
        return points @ np.linalg.qr(self.normal(size=(ambient, points.shape[1])))[0].T

    def sphere(self, d, size, lean=0.0):
        points = self.normal(size=(size, d + 1)) + lean * np.eye(d + 1)[0]
        return points / np.linalg.norm(points, axis=1, keepdims=True), d

    def ball(self, d, size):
        return self.sphere(d + 1, size)[0][:, :d], d

    def box(self, sides, size, power=1.0):
        return (2 * self.uniform(size=(size, len(sides))) ** power - 1) * sides, len(sides)

    def gaussian(self, d, size):
        return self.normal(size=(size, d)) / 2, d

    def circles(self, d, size):
        angles = self.angles(size, d)
        return np.c_[np.cos(angles), np.sin(angles)], d

    def torus(self, size, tube=0.4, turns=None):
        u = self.angles(size)
        v = self.angles(size) if turns is None else turns * u
        ring = 1 + tube * np.cos(v)
        return np.c_[ring * np.cos(u), ring * np.sin(u), tube * np.sin(v)], 1 if turns else 2

    def band(self, size, width, twist):
        u, t = self.angles(size), self.uniform(-width, width, size)
        ring = 1 + t * np.sin(twist * u)
        return np.c_[ring * np.cos(u), ring * np.sin(u), t * np.cos(twist * u)], 2

    def klein(self, size):
        u, v = self.angles(size, 2).T
        ring, lift = 1 + np.cos(v) / 2, np.sin(v) / 2
        return np.c_[
            ring * np.cos(u), ring * np.sin(u), lift * np.cos(u / 2), lift * np.sin(u / 2)
        ], 2

    def roll(self, size, turns=1.5):
        t = 1.5 * np.pi + self.angles(size) * turns
        return np.c_[t * np.cos(t), self.uniform(-10, 10, size), t * np.sin(t)] / 10, 2

    def helix(self, size, turns, height):
        t = self.uniform(-1, 1, size)
        return np.c_[np.cos(np.pi * turns * t), np.sin(np.pi * turns * t), height * t], 1

    def graph(self, d, size, extra, bend):
        base = self.uniform(-1, 1, (size, d))
        waves = base @ self.normal(size=(d, extra)) * bend / np.sqrt(d) + self.angles(extra)
        return np.c_[base, np.sin(waves) / 2], d

    def rotations(self, n, size):
        q, r = np.linalg.qr(self.normal(size=(size, n, n)))
        q *= np.sign(np.diagonal(r, 0, 1, 2))[:, None]
        q[:, 0] *= np.linalg.det(q)[:, None]
        return q.reshape(size, -1), n * (n - 1) // 2

    def low_rank(self, rows, columns, rank, size):
        product = self.normal(size=(size, rows, rank)) @ self.normal(size=(size, rank, columns))
        return product.reshape(size, -1) / 2, rank * (rows + columns - rank)

    def cone(self, d, size):
        height = self.uniform(-1, 1, (size, 1))
        return np.c_[self.sphere(d - 1, size)[0] * height, height], d

    def images(self, d, size, side):
        """A blob that moves across, then also down, then also swells, then also fades."""
        free = self.uniform(-1, 1, (4, size, 1, 1)) * (np.arange(4) < d)[:, None, None, None]
        grid = np.linspace(-1, 1, side)
        squares = (grid - 0.5 * free[0]) ** 2 + (grid[:, None] - 0.5 * free[1]) ** 2
        blob = (1 + 0.4 * free[3]) * np.exp(-squares / (2 * (0.25 + 0.08 * free[2]) ** 2))
        return blob.reshape(size, -1), d

    def placed(self, part, centre=(0,), scale=1.0, within=None):
        points = (self.turn(part[0], within) if within else part[0]) * scale
        width = max(points.shape[1], len(centre))
        return widen(points, width) + widen(np.array([centre]), width), part[1]

    def cloud(self, ambient, noise, *parts, profile=1.0, outliers=0.0):
        """`noise` is a range of standard deviations, and `profile` scales it by coordinate."""
        width = max(points.shape[1] for points, _ in parts)
        points = self.turn(np.vstack([widen(p, width) for p, _ in parts]), max(ambient, width))
        truth = np.concatenate([np.full(len(p), float(d)) for p, d in parts])
        level = (self.between(*noise) if noise else 0.0) * np.asarray(profile)
        kind = self.random.integers(5)
        if kind == 0 and noise:
            points = np.round(points / (level * 12**0.5)) * level * 12**0.5
        elif kind < 3:
            points += level * self.uniform(-(3**0.5), 3**0.5, points.shape)
        else:
            points += level * self.normal(size=points.shape)
        shape = int(outliers / (1 - outliers) * len(points)), points.shape[1]
        stray = self.uniform(points.min(0) - 0.3, points.max(0) + 0.3, shape)
        order = self.random.permutation(len(points) + len(stray))
        return np.vstack([points, stray])[order], np.r_[truth, np.full(len(stray), np.nan)][order]


def widen(points, width):
    return np.pad(points, ((0, 0), (0, width - points.shape[1])))


LIGHT, USUAL, HEAVY = (0.001, 0.01), (0.004, 0.03), (0.06, 0.12)


def ordinary(seed):
    m = Maker([seed, 0])
    cloud, n, at = m.cloud, m.count, m.placed
    yield "circle in R³", cloud(3, USUAL, m.sphere(1, n()))
    yield "circle in R⁵⁰", cloud(50, USUAL, m.sphere(1, n()))
    yield "uneven circle", cloud(5, USUAL, m.sphere(1, n(), lean=1.5))
    yield "segment", cloud(10, USUAL, m.box([1], n()))
    yield "trefoil", cloud(3, USUAL, m.torus(n(), turns=3))
    yield "wavy curve", cloud(20, USUAL, m.graph(1, n(), 6, 3))
    yield "disk in R³", cloud(3, USUAL, m.ball(2, n()))
    yield "sphere in R³", cloud(3, USUAL, m.sphere(2, n()))
    yield "exact sphere", cloud(3, None, m.sphere(2, n()))
    yield "uneven sphere", cloud(8, USUAL, m.sphere(2, n(), lean=1.5))
    yield "torus", cloud(3, USUAL, m.torus(n(1000)))
    yield "thin torus", cloud(6, LIGHT, m.torus(n(2000), tube=0.15))
    yield "Möbius band", cloud(3, LIGHT, m.band(n(), 0.3, 0.5))
    yield "cylinder", cloud(30, USUAL, m.band(n(), 0.7, 0))
    yield "Klein bottle", cloud(4, USUAL, m.klein(n(1000)))
    yield "Swiss roll", cloud(3, USUAL, m.roll(n(1500), 1))
    yield "uneven square", cloud(5, USUAL, m.box([1, 1], n(), power=2))
    yield "exact cube in R³", cloud(3, None, m.box([1, 1, 1], n()))
    yield "ball in R³", cloud(3, USUAL, m.ball(3, n()))
    yield "exact 6-ball in R⁶", cloud(6, None, m.ball(6, n()))
    yield "exact 8-cube in R¹²", cloud(12, None, m.box([1] * 8, n()))
    yield "Gaussian in R⁴", cloud(4, None, m.gaussian(4, n()))
    yield "SO(3)", cloud(9, USUAL, m.rotations(3, n()))
    yield "3-torus", cloud(10, USUAL, m.circles(3, n(1500)))
    for d, ambient in (3, 4), (4, 50), (5, 10), (7, 20), (8, 9):
        yield f"{d}-sphere in R^{ambient}", cloud(ambient, USUAL, m.sphere(d, n(200 * d)))
    for d, ambient in (3, 50), (5, 6), (6, 15), (8, 30):
        yield f"{d}-cube in R^{ambient}", cloud(ambient, USUAL, m.box([1] * d, n()))
    yield "7-d Gaussian", cloud(25, USUAL, m.gaussian(7, n()))
    yield "4-d graph", cloud(12, USUAL, m.graph(4, n(1000), 4, 1.5))
    few = partial(n, 500, 3000)
    yield "circle on sphere", cloud(5, USUAL, at(m.sphere(1, few()), [-2]), m.sphere(2, few()))
    yield "line through disk", cloud(3, LIGHT, at(m.box([1], few()), within=3), m.ball(2, few()))
    stick, plate = at(m.box([1], n(200, 800)), [2]), at(m.box([1, 1], few()), [-2])
    yield "line, cube, square", cloud(3, LIGHT, stick, m.box([1] * 3, n(1500, 5000)), plate)
    parts = [at(m.sphere(d, n(400 * d, 2500)), [2 * i]) for i, d in enumerate((1, 2, 4))]
    yield "three spheres", cloud(10, USUAL, *parts)
    small = at(m.sphere(2, few()), [1.05], 0.05)
    yield "small sphere on circle", cloud(6, (0.0003, 0.002), m.sphere(1, few()), small)
    yield "short tail", cloud(8, LIGHT, m.ball(4, n(4000)), at(m.box([0.5], n(80, 200)), [1.5]))
    yield "disk on 5-ball", cloud(20, USUAL, m.ball(5, few()), at(m.ball(2, few()), [2]))


def hard(seed):
    m = Maker([seed, 1])
    cloud, n, at = m.cloud, m.count, m.placed
    yield "very noisy circle", cloud(3, HEAVY, m.sphere(1, n()))
    yield "very noisy circle in R³⁰", cloud(30, HEAVY, m.sphere(1, n()))
    yield "very noisy sphere", cloud(3, HEAVY, m.sphere(2, n(1500)))
    yield "very noisy sphere in R²⁰", cloud(20, HEAVY, m.sphere(2, n(1500)))
    yield "very noisy 4-cube", cloud(10, (0.1, 0.2), m.box([1] * 4, n(1500)))
    tilt = (0.03, 0.08)
    yield "circle, graded noise", cloud(5, tilt, m.sphere(1, n()), profile=np.geomspace(1, 0.02, 5))
    yield (
        "sphere, graded noise",
        cloud(10, tilt, m.sphere(2, n()), profile=np.geomspace(1, 0.03, 10)),
    )
    yield "cube, random noise", cloud(8, tilt, m.box([1] * 3, n()), profile=m.uniform(0.02, 1, 8))
    yield "torus, two noises", cloud(6, tilt, m.circles(2, n()), profile=[1, 1] + [0.1] * 4)
    yield "circle, outliers", cloud(3, USUAL, m.sphere(1, n()), outliers=0.2)
    yield "sphere, outliers", cloud(3, USUAL, m.sphere(2, n(1000)), outliers=0.2)
    yield "torus, outliers", cloud(5, USUAL, m.torus(n(1500)), outliers=0.2)
    yield "5-sphere, outliers", cloud(15, USUAL, m.sphere(5, n(1500)), outliers=0.2)
    yield "12-sphere", cloud(30, LIGHT, m.sphere(12, n(2000)))
    yield "20-sphere", cloud(21, LIGHT, m.sphere(20, n(2000)))
    yield "15-ball", cloud(40, LIGHT, m.ball(15, n(2000)))
    yield "20-cube", cloud(60, USUAL, m.box([1] * 20, n(2000)))
    yield "exact 12-d Gaussian", cloud(12, None, m.gaussian(12, n(1000)))
    for d, side, noise in (1, 16, USUAL), (2, 20, USUAL), (3, 24, None), (4, 16, LIGHT):
        yield f"images, {d} free", cloud(0, noise, m.images(d, n(1000, 4000), side))
    yield "3-sphere in R⁵⁰⁰", cloud(500, USUAL, m.sphere(3, n(500, 3000)))
    yield "tight helix", cloud(3, LIGHT, m.helix(n(1500), 10, 1))
    yield "coiled ring", cloud(3, LIGHT, m.torus(n(1500), 0.25, turns=20))
    yield "long roll", cloud(5, USUAL, m.roll(n(3000), 3))
    for d, ambient in (4, 8), (6, 20), (8, 16):
        yield f"{d}-torus", cloud(ambient, USUAL, m.circles(d, n(2000)))
    yield "SO(4)", cloud(16, USUAL, m.rotations(4, n(2000)))
    yield "bent 6-d graph", cloud(30, LIGHT, m.graph(6, n(2000), 12, 2))
    yield "box 1:3:9", cloud(6, LIGHT, m.box([2, 2 / 3, 2 / 9], n()))
    yield "box of six sides", cloud(12, LIGHT, m.box(np.geomspace(1, 0.1, 6), n()))
    yield "exact slab", cloud(5, None, m.box([1, 1, 1, 0.3, 0.3], n()))
    for ambient, spread, dimensions in (10, 1.5, (1, 2, 3, 5)), (30, 0.3, (2, 5, 9)):
        centres = m.normal(size=(len(dimensions), ambient)) * spread
        parts = [m.gaussian(d, n(400, 2000)) for d in dimensions]
        parts = [at(p, centre, within=ambient) for p, centre in zip(parts, centres, strict=True)]
        yield f"Gaussian mixture in R^{ambient}", cloud(ambient, USUAL, *parts)
    blobs = [at(m.gaussian(5, n(200, 1000)), m.normal(size=5) * 2) for _ in range(5)]
    yield "full Gaussian mixture", cloud(5, None, *blobs)
    for name, d, within, count in ("lines", 1, 3, 5), ("planes", 2, 3, 3), ("solids", 3, 5, 2):
        parts = [at(m.box([1] * d, n(300, 2000)), within=within) for _ in range(count)]
        yield f"crossing {name}", cloud(within, USUAL, *parts)
    yield "cone", cloud(3, USUAL, m.cone(2, n()))
    yield "rank one, 3 by 3", cloud(9, LIGHT, m.low_rank(3, 3, 1, n(300, 2000)))
    yield "rank two, 3 by 3", cloud(9, None, m.low_rank(3, 3, 2, n(1000)))
    yield "sparse rank one", cloud(6, None, m.low_rank(2, 3, 1, n(60, 200)))
    yield "sparse circle", cloud(5, USUAL, m.sphere(1, n(60, 200)))
    yield "sparse torus", cloud(3, LIGHT, m.torus(n(100, 200)))
    yield "sparse 4-sphere", cloud(10, USUAL, m.sphere(4, n(60, 200)))
    yield "sparse 5-cube in R³⁰⁰", cloud(300, USUAL, m.box([1] * 5, n(60, 200)))
    yield "sparse ball", cloud(3, None, m.ball(3, n(60, 200)))
