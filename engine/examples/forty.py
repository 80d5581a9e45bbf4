"""The integer sample from Sara Kališnik's 2018 talk on *Learning algebraic varieties from samples*
(Breiding, Kališnik, Sturmfels, Weinstein)."""

import numpy as np

from ..errors import InputError

_TABLE = """
0,-2,6,0,-1,12 -4,5,-15,-12,-5,15 -4,2,-3,2,6,-1 0,0,-1,-6,0,4
12,3,-8,8,-12,2 20,24,-30,-25,24,-30 9,3,5,3,15,1 12,9,-25,20,-15,15
0,-10,-12,0,8,15 15,-6,-4,5,-12,-2 3,2,6,6,3,4 12,-8,9,9,12,-6
2,-10,15,-5,-6,25 5,-5,0,-3,0,3 -12,18,6,-8,9,12 12,10,-12,-18,8,-15
1,0,-4,-2,2,0 4,-5,0,0,-3,0 12,-2,1,6,2,-1 -5,0,-2,5,2,0
3,-2,-8,-6,4,4 -3,-1,-9,-9,-3,-3 0,1,-2,0,1,-2 5,6,8,10,4,12
2,0,-1,-1,2,0 12,-9,-1,4,-3,-3 5,-6,16,-20,-4,24 0,0,1,-3,0,1
15,-10,-12,12,-15,-8 15,-5,6,6,15,-2 -2,1,6,-12,1,6 3,2,0,0,-2,0
24,-20,-6,-18,8,15 -3,3,-1,-3,-1,3 -10,0,6,-12,5,0 2,-2,10,5,4,-5
4,-6,1,-2,-2,3 3,-5,-6,3,-6,-5 0,0,-2,3,0,1 -6,-4,-30,15,12,10
"""


def forty_points(random: np.random.Generator, n: int) -> np.ndarray:
    points = np.loadtxt(_TABLE.split(), delimiter=",")
    if n > len(points):
        raise InputError(f"n must be at most 40, since the forty points are fixed; got {n:,}.")
    return points[:n]
