"""Sets of monomials, and the linear maps between polynomials' coefficients.

A polynomial is a row of coefficients, one for each monomial of a set.
"""

import math
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import combinations_with_replacement

import numpy as np

from ..errors import InputError
from ..threads import cached_property

MAX_DEGREE = 20
#: A monomial as its variables in order, with repeats: x₀²x₂ is (0, 0, 2).
Monomial = tuple[int, ...]


class Monomials:
    """Monomials by rising degree, with all their divisors. The first is always 1."""

    def __init__(self, variables: int, wanted: Iterable[Monomial]) -> None:
        closed: set[Monomial] = {()}
        fresh = set(wanted)
        while fresh := fresh - closed:
            closed |= fresh
            fresh = {each[:i] + each[i + 1 :] for each in fresh for i in range(len(each))}
        self.variables = variables
        self.members = sorted(closed, key=lambda each: (len(each), each))
        self.index = {each: place for place, each in enumerate(self.members)}
        self.degrees = np.array([len(each) for each in self.members])
        self.degree = len(self.members[-1])
        #: Each monomial but 1 is the one at the place `parent` times the variable `factor`.
        self.parent = np.array([self.index[each[:-1]] for each in self.members])
        self.factor = np.array([each[-1] if each else 0 for each in self.members])
        self._starts = np.searchsorted(self.degrees, np.arange(self.degree + 2))

    def __len__(self) -> int:
        return len(self.members)

    @cached_property
    def exponents(self) -> np.ndarray:
        return np.array([to_exponents(each, self.variables) for each in self.members])

    @property
    def below(self) -> int:
        """How many have less than the top degree. Derivatives need only those."""
        return int(self._starts[-2])

    @cached_property
    def products(self) -> np.ndarray:
        """`[j, i]` is the place of xⱼ times monomial i, for i under `below`; -1 if it has none."""
        table = np.full((self.variables, self.below), -1)
        for place, monomial in enumerate(self.members):
            for i, variable in enumerate(monomial):
                table[variable, self.index[monomial[:i] + monomial[i + 1 :]]] = place
        return table

    @cached_property
    def powers(self) -> np.ndarray:
        """The power of xⱼ in each of `products`; 0 where there is none."""
        return (self.exponents[: self.below].T + 1) * (self.products >= 0)

    def at(self, points: np.ndarray) -> np.ndarray:
        """The Vandermonde matrix of real or complex points."""
        table = np.empty((len(self), len(points)), np.result_type(points, float))
        table[0] = 1
        columns = np.ascontiguousarray(points.T)
        for start, end in zip(self._starts[1:-1], self._starts[2:], strict=True):
            level = slice(start, end)
            np.multiply(table[self.parent[level]], columns[self.factor[level]], out=table[level])
        return table.T

    def derivatives(self, polynomials: np.ndarray) -> np.ndarray:
        """`[k, j]` is ∂fₖ/∂xⱼ, over the monomials under `below`."""
        return polynomials[:, self.products] * self.powers

    def laplacians(self, polynomials: np.ndarray) -> np.ndarray:
        total = np.zeros_like(polynomials)
        for products, powers in zip(self.products, self.powers, strict=True):
            derivative = self.padded(polynomials[:, products] * powers)
            total[:, : self.below] += derivative[:, products] * powers
        return total

    def padded(self, polynomials: np.ndarray) -> np.ndarray:
        """Polynomials over the first monomials of this set, over all of it."""
        return np.pad(polynomials, ((0, 0), (0, len(self) - polynomials.shape[1])))

    def multiples(self, polynomials: np.ndarray) -> np.ndarray:
        """Every variable times each polynomial over the monomials under `below`."""
        table = np.zeros((self.variables, len(polynomials), len(self)))
        for block, products in zip(table, self.products, strict=True):
            block[:, products] = polynomials
        return table.reshape(-1, len(self))

    def substitution(self, matrix: np.ndarray, shift: np.ndarray) -> np.ndarray:
        """Takes the coefficients of f, from the right, to those of u ↦ f(u·matrix + shift).

        The matrix must be diagonal unless the set holds every monomial up to its degree.
        """
        table = np.zeros((len(self), len(self)))
        table[0, 0] = 1
        for start, end in zip(self._starts[1:-1], self._starts[2:], strict=True):
            parents, factors = table[self.parent[start:end], :start], self.factor[start:end]
            table[start:end, :start] = parents * shift[factors, None]
            for row, products in zip(matrix, self.products, strict=True):
                some = np.flatnonzero(products[:start] >= 0)
                table[start:end, products[some]] += parents[:, some] * row[factors, None]
        return table


@lru_cache(16)
def up_to(variables: int, degree: int) -> Monomials:
    """Every monomial of at most this degree. Those of lower degree keep their places."""
    return Monomials(variables, combinations_with_replacement(range(variables), degree))


def count(variables: int, degree: int, homogeneous: bool = False) -> int:
    """How many monomials have at most this degree, or exactly it if `homogeneous`."""
    return math.comb(degree + (variables - 1 if homogeneous else variables), degree)


def to_exponents(monomial: Monomial, variables: int) -> np.ndarray:
    return np.bincount(np.array(monomial, int), minlength=variables)


def from_exponents(exponents: Iterable[int]) -> Monomial:
    return tuple(variable for variable, power in enumerate(exponents) for _ in range(power))


def parse(text: str, columns: Sequence[str]) -> Monomial:
    """A monomial such as `1`, `x1^2*x3` or `height**2 width`, in column names or x1…xn."""
    names = {f"x{place + 1}": place for place in range(len(columns))}
    names |= {name: place for place, name in enumerate(columns) if name}
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    # A name, perhaps a power, and perhaps a multiplication sign with something after it.
    factor = re.compile(rf"({choices})(?:\s*(?:\^|\*\*)\s*([0-9]{{1,9}}))?\s*(?:[*·]\s*(?=\S))?")
    factors: list[int] = []
    position = len(text) if text == "1" else 0
    while position < len(text):
        if not (match := factor.match(text, position)):
            raise InputError(
                f"monomials: cannot read {text!r:.80}. Write 1, or a product such as x1^2*x2 of "
                f"column names or x1 to x{len(columns)}."
            )
        power = int(match[2] or 1)
        if len(factors) + power > MAX_DEGREE:
            raise InputError(f"monomials: {text!r:.80} is past the highest degree, {MAX_DEGREE}.")
        factors += [names[match[1]]] * power
        position = match.end()
    return tuple(sorted(factors))
