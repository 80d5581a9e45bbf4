"""The numbers that several parts of the geometry share."""

#: What rounding leaves of a length or a polynomial's value, in a shape of size 1.
ROUNDING = 1e-12
#: Below this noise a sample is exact, and the rank of the Jacobian can be read at a single point.
EXACT = 1e-10
#: Standard errors that the greatest of some thousands of estimates may owe to chance.
CHANCE = 4
#: In units of the noise, a misfit that counts: `CHANCE` standard errors in the smallest patches.
ROUGH = 1.6
#: In the same units, a misfit that is two standard errors above the usual.
USUAL = 1.3
#: A patch shows the shape once its radius is this many times the noise. Within the noise it is 3.
CLEAR = 5
#: No smaller misfit counts, as a share of a patch's radius: a smooth shape is no polynomial.
LEAST_MISFIT = 0.02
#: A smaller share of the points may be strays, or a misread patch at a crossing.
NOTABLE_SHARE = 0.1
#: Points enough for a median to 5 %, for a measure in about 0.1 s, and for neighbours in as long.
FEW_POINTS, MEASURED_POINTS, MOST_POINTS = 400, 3000, 20_000
