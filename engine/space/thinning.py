"""Thinning a list of neighbours so that the near ones all stay."""

import numpy as np


def by_rank(total: int, exact: int) -> tuple[np.ndarray, np.ndarray]:
    """The ranks to keep out of `total`, and how many ranks each stands for.

    The first `exact` are all kept. Later ones grow by the factor e every `exact` steps.
    """
    later = exact * np.exp(np.arange(0, np.log(max(total / exact, 1)), 1 / exact))
    ranks = np.append(np.arange(min(total, exact)), np.unique(later.astype(np.intp)))
    return ranks, np.diff(ranks, append=total)
