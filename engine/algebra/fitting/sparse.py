"""A basis with few terms for a space of polynomials, modulo others that are known.

Finding the sparsest is NP-hard, so this is a search: two methods propose rows, the sample decides
how few terms each needs, and the cheapest independent ones are the start of the next round.
"""

from collections.abc import Callable

import numpy as np

from ...space.monomials import Monomials
from ...work import progress
from .spans import orthonormal, pivots, solved

#: Decimals can be a few terms shorter by chance, so they must shrink to this share.
SHORTER = 0.95
_ROUNDS, _ECHELON_FORMS, _PROBES = 10, 16, 48
# Steps of basis pursuit, and how often it renews its weights once a quarter of them are done.
_STEPS, _RENEWAL = 200, 15
# Coefficients below this share of a row's largest count as small: in proposals, and in pursuit.
_SMALL = 0.05
# A step of pursuit takes the square of the first: 2 ms. The second bounds the echelon forms' work.
_MOST_MONOMIALS, _MOST_ROWS = 700, 120
# A row that is nearer to the span of the others would make the basis ill-conditioned.
_LEAST_NEW = 0.02


def can_search(rows: int, monomials: int) -> bool:
    """Whether the search is quick, for so many polynomials."""
    return rows <= _MOST_ROWS and monomials <= _MOST_MONOMIALS


def sparser_basis(
    monomials: Monomials,
    rows: np.ndarray,
    known: np.ndarray,
    shortest: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray | None:
    """Rows that span the same as `rows` modulo `known`, with fewer terms and variables; or None.

    `shortest` cuts a row down to the terms that it needs.
    """
    known = orthonormal(known) if len(known) else known
    new = orthonormal(rows - rows @ known.T @ known)
    whole = np.vstack([known, new])
    random, best, costs = np.random.default_rng(0), rows, _costs(monomials, rows != 0)
    best, costs, first = best[np.argsort(costs)], np.sort(costs), costs.sum()
    for _ in range(_ROUNDS):
        progress(0)
        proposed = _echelon_rows(best, random)
        rough = _costs(monomials, np.abs(_scaled(proposed)) > _SMALL / 10)
        pursued = _pursued(monomials, _probes(best, costs, new, random), whole)
        proposed = np.vstack([proposed[_cheapest_basis(proposed, new, rough)], pursued])
        # Back in the span, or each round would add to the errors that the last one allowed.
        pool = np.vstack([best, *map(shortest, proposed @ whole.T @ whole)])
        pooled = _costs(monomials, pool != 0)
        chosen = _cheapest_basis(pool, new, pooled)
        if len(chosen) < len(rows) or pooled[chosen].sum() >= costs.sum():
            break
        best, costs = pool[chosen], pooled[chosen]
        if costs.sum() > SHORTER * first:
            break
    return best if costs.sum() < first else None


def _costs(monomials: Monomials, present: np.ndarray) -> np.ndarray:
    """The number of terms that are present in each row, plus that of variables."""
    variables = present.astype(np.float32) @ monomials.exponents.astype(np.float32)
    return present.sum(axis=1) + (variables > 0).sum(axis=1)


def _scaled(rows: np.ndarray) -> np.ndarray:
    return rows / np.abs(rows).max(axis=1, keepdims=True)


def _cheapest_basis(rows: np.ndarray, new: np.ndarray, costs: np.ndarray) -> list[int]:
    """Independent sets form a matroid, so taking the cheapest first is best."""
    left, chosen = rows @ new.T / np.linalg.norm(rows, axis=1, keepdims=True), []
    while (is_new := np.linalg.norm(left, axis=1) > _LEAST_NEW).any():
        chosen.append(int(np.argmin(np.where(is_new, costs, np.inf))))
        direction = left[chosen[-1]] / np.linalg.norm(left[chosen[-1]])
        left -= np.outer(left @ direction, direction)
    return chosen


def _echelon_rows(rows: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The rows of echelon forms with random pivots, as in information-set decoding.

    A sparse row turns up whenever just one of its terms is a pivot. So every other form prefers
    the monomials that few of the rows have.
    """
    uses = (np.abs(_scaled(rows)) > _SMALL).sum(axis=0)
    span, forms = orthonormal(rows), [rows]
    # Every monomial that is a large term somewhere gets the same chance.
    even = span / np.where(uses, np.linalg.norm(span, axis=0), 1)
    for form in range(_ECHELON_FORMS if len(rows) > 1 else 0):
        keys = np.where(uses, random.random(len(uses)) * uses ** (2 * (form % 2)), np.inf)
        forms.append(solved(span, pivots(even, np.argsort(keys), 0.2)))
    return np.vstack(forms)


def _probes(
    best: np.ndarray, costs: np.ndarray, new: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Unit rows in the span of `new`. Each is the part of a monomial that cheaper rows lack.

    `best` is in order of cost, and those that cost least are left alone.
    """
    directions = np.linalg.qr((best @ new.T).T).Q.T @ new
    settled = (costs == costs.min()).sum() % len(best)
    probes = []
    for start in np.resize(np.arange(settled, len(best)), min(_PROBES, 8 * len(best))):
        rest = directions[start:]
        shares = (rest**2).sum(axis=0)
        probes.append(rest[:, random.choice(len(shares), p=shares / shares.sum())] @ rest)
    return np.array(probes) / np.linalg.norm(probes, axis=1, keepdims=True)


def _pursued(monomials: Monomials, probes: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """For each probe, a row in the span of `whole` that has few terms and is not orthogonal to it.

    Basis pursuit by alternating directions, with reweighting (Candès, Wakin and Boyd): a term
    costs less if it is large, and if its variables are much used.
    """
    probes, projector = probes.astype(np.float32), (whole.T @ whole).astype(np.float32)
    uses = (monomials.exponents > 0).astype(np.float32)
    start = _scaled(probes)
    sparse, owed, cut = start, np.zeros_like(start), np.float32(_SMALL)
    for step in range(_STEPS):
        moved = (sparse - owed) @ projector
        moved += np.einsum("pm,pm->p", start - moved, probes)[:, None] * probes
        if step >= _STEPS // 4 and step % _RENEWAL == 0:
            sizes = np.abs(_scaled(moved))
            unused = _SMALL / (_scaled(sizes @ uses) + _SMALL)
            cut = 4 * _SMALL * (_SMALL / (sizes + _SMALL) + unused @ uses.T)
        total = moved + owed
        owed = np.clip(total, -cut, cut)
        sparse = total - owed
    return moved
