"""Tables of many columns, each of which says little: counts, and noisy coordinates."""

import numpy as np
from numpy.random import Generator

from ..cases import Case
from . import set_aside_measured as set_aside
from . import tables
from .observing import Difficulty, rotated
from .shapes import circle, whole
from .tables import LOOP, SHEET, TORUS, blurred, numbered, perhaps, pick, table


def place_cells(random: Generator, difficulty: Difficulty) -> Case:
    """Spike counts of cells whose fields tile a square arena and its margin."""
    side = whole(random, 7, 10)
    centres = np.indices((side, side)).reshape(2, -1).T * 1.4 / (side - 1) - 0.2
    offsets = random.random((difficulty.size, 1, 2)) - blurred(random, centres, 0.03)
    fields = np.exp(-np.sum(offsets**2, axis=2) / (2 * random.uniform(0.25, 0.35) ** 2))
    peaks = random.uniform(0.6, 1.4, side**2) / (0.02 + 2 * difficulty.noise)
    counts = random.poisson(0.3 + peaks * fields)
    return table(counts, SHEET, perhaps(random, numbered(pick(random, "unit_", "cell"), side**2)))


def cycling_cells(random: Generator, difficulty: Difficulty) -> Case:
    """Gene counts round the cell cycle. Most genes take no part, and the cells' totals vary."""
    genes = whole(random, 100, 200)
    loadings = random.normal(0, 0.8, (2, genes)) * (random.random(genes) < 0.4)
    logarithms = random.normal(0, 1, genes) + circle(random.random(difficulty.size)) @ loadings
    counts = tables.sequenced(random, logarithms, 1 / (0.03 + 4 * difficulty.noise))
    return table(counts, LOOP, perhaps(random, numbered(pick(random, "Gene", "ENSG0000"), genes)))


def noisy_spectra(random: Generator, difficulty: Difficulty) -> Case:
    """Three bands whose heights are the state, with noise in every channel."""
    state, truth = tables.any_state(random, difficulty.size)
    wavelengths = 400 + 2 * np.arange(whole(random, 60, 160))
    centres = np.quantile(wavelengths, [0.2, 0.5, 0.8])[:, None]
    bands = np.exp(-(((wavelengths - centres) / (0.1 * np.ptp(wavelengths))) ** 2))
    bands /= np.linalg.norm(bands, axis=1, keepdims=True)
    spectra = blurred(random, (3 + state) @ bands, 0.04 + 2 * difficulty.noise)
    return table(spectra, truth, perhaps(random, [f"{length} nm" for length in wavelengths]))


def electrode_array(random: Generator, difficulty: Difficulty) -> Case:
    """One rhythm or two, mixed into many channels that are not equally noisy."""
    count, width = difficulty.size, whole(random, 32, 128)
    two_rhythms = np.c_[circle(random.random(count)), circle(random.random(count))]
    state, truth = pick(random, (tables.cycle(random, count), LOOP), (two_rhythms, TORUS))
    deviations = (0.05 + 2.5 * difficulty.noise) * random.uniform(0.8, 1.2, width)
    values = 40 * blurred(random, rotated(random, state, width), deviations)
    return table(values, truth, perhaps(random, numbered(pick(random, "ch", "E"), width)))


COUNTS = place_cells, cycling_cells, set_aside.species_counts
NOISY_COORDINATES = noisy_spectra, electrode_array, set_aside.noisy_features
