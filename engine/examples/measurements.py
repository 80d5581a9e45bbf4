"""Simulated measurements: tables whose shape shows only once they are prepared."""

from math import tau
from typing import NamedTuple

import numpy as np

_TUNED_NEURONS = 60
_REGULATED_GENES = 400


class Readings(NamedTuple):
    points: np.ndarray
    columns: tuple[str, ...]
    labels: dict[str, np.ndarray]


def spike_counts(random: np.random.Generator, n: int, neurons: int) -> Readings:
    """Each neuron fires most at a heading of its own. Any extra ones fire at a steady rate."""
    heading = random.uniform(0, tau, (n, 1))
    preferred = tau * (random.permutation(_TUNED_NEURONS) + random.random(_TUNED_NEURONS))
    peaks = random.uniform(8, 16, _TUNED_NEURONS)
    rates = np.full((n, neurons), 0.5)
    rates[:, :_TUNED_NEURONS] += peaks * np.exp(
        2 * (np.cos(heading - preferred / _TUNED_NEURONS) - 1)
    )
    labels = {"heading": np.degrees(heading[:, 0]).round(1)}
    return Readings(random.poisson(rates), _numbered("neuron", neurons), labels)


def gene_counts(random: np.random.Generator, n: int, genes: int) -> Readings:
    """Cells that cycle, and some that leave to mature, with totals that vary.

    Any extra genes are not regulated.
    """
    is_maturing, progress = random.random(n) < 0.2, random.random(n)
    phase = np.where(is_maturing, 0, tau * progress)
    state = np.c_[np.cos(phase), np.sin(phase), np.where(is_maturing, 2 * progress, 0)]
    size = 3, _REGULATED_GENES
    log_fold_changes = random.normal(0, 0.5, size) * (random.random(size) < 0.25)
    depths = random.lognormal(np.log(8), 0.5, (n, 1))
    levels = np.tile(random.normal(0, 1, genes), (n, 1))
    levels[:, :_REGULATED_GENES] += state @ log_fold_changes
    shares = np.exp(levels)
    counts = random.poisson(depths * shares / shares.mean(axis=1, keepdims=True))
    labels = {"cell type": np.where(is_maturing, "maturing", "cycling")}
    return Readings(counts, _numbered("gene", genes), labels)


def signal(random: np.random.Generator, n: int, noise: float) -> Readings:
    """Two tones in the ratio √2, which never fall into step, recorded at 1 kHz."""
    time = np.arange(n) / 1000
    hertz = 23.3 * np.array([1, 2**0.5])
    volts = np.sin(tau * (time[:, None] * hertz + random.random(2))).sum(axis=1)
    volts += random.normal(0, 0.01, n) + random.uniform(-noise, noise, n)
    return Readings(np.c_[time, volts.round(4)], ("time_s", "voltage_V"), {})


def trajectory(random: np.random.Generator, n: int, noise: float) -> Readings:
    """The unit dipole of a tumbling molecule, which turns smoothly and at random."""
    directions = np.empty((n, 3))
    direction, velocity = random.normal(size=3), np.zeros(3)
    for frame, kick in enumerate(random.normal(0, 0.002, (n, 3))):
        velocity = 0.98 * velocity + kick
        direction = direction + velocity
        direction /= (direction @ direction) ** 0.5
        velocity -= (velocity @ direction) * direction
        directions[frame] = direction
    directions += random.uniform(-noise, noise, (n, 3))
    columns = "time_ps", "dipole_x", "dipole_y", "dipole_z"
    return Readings(np.c_[np.arange(n) / 10, directions.round(6)], columns, {})


def scan(random: np.random.Generator, n: int, noise: float) -> Readings:
    """A pillar 3 m high and 1 m across, with a range error of 1 mm, lit from one side."""
    angle, height = random.uniform(0, tau, n), random.uniform(0, 3, n)
    radius = random.normal(0.5, 0.001, n)
    places = np.c_[4 + radius * np.cos(angle), 2 + radius * np.sin(angle), height]
    light = 0.6 + 0.25 * np.cos(angle) + random.uniform(-0.1, 0.1, n)
    intensity = np.round(4000 * light + random.uniform(-200, 200, n))
    colour = np.round(light[:, None] * [230, 210, 180] + random.uniform(-8, 8, (n, 3)))
    places += random.uniform(-noise, noise, (n, 3))
    columns = "X", "Y", "Z", "Intensity", "Red", "Green", "Blue"
    return Readings(np.c_[places.round(4), intensity, colour], columns, {})


def _numbered(noun: str, count: int) -> tuple[str, ...]:
    return tuple(f"{noun}_{place + 1}" for place in range(count))
