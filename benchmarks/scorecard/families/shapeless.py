"""Clouds that fill their span, in one piece, with no hole and no equation."""

import numpy as np
from numpy.random import Generator

from .shapes import Shape, known, whole


def _cloud(random: Generator, points: np.ndarray) -> Shape:
    """No direction is made over three times thinner than another, lest it pass for noise."""
    width = points.shape[1]
    points = (points - points.mean(axis=0)) / points.std(axis=0) * random.uniform(0.2, 0.6, width)
    return Shape(points, 0.1, known(width, [1], equations=[]))


def gaussian(random: Generator, count: int) -> Shape:
    return _cloud(random, random.normal(size=(count, whole(random, 2, 12))))


def simplex(random: Generator, count: int) -> Shape:
    return _cloud(random, random.dirichlet(np.ones(whole(random, 3, 9)), count)[:, 1:])


def skewed_cloud(random: Generator, count: int) -> Shape:
    return _cloud(random, random.gamma(random.uniform(1.5, 5), size=(count, whole(random, 2, 8))))


FAMILIES = gaussian, simplex, skewed_cloud
