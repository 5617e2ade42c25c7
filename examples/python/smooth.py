"""Calls smooth.c on NumPy arrays, and checks it against NumPy.

    python3 smooth.py ./libsmooth.so [COUNT]
"""

import ctypes
import sys

import numpy as np

PASSES = 5


def main(path: str, count: str = "20000") -> None:
    array = np.ctypeslib.ndpointer(np.float64, flags="C_CONTIGUOUS")
    smooth = ctypes.CDLL(path).smooth
    smooth.argtypes = [array, array, ctypes.c_long, ctypes.c_int]
    smooth.restype = ctypes.c_double

    values = np.random.default_rng(1).random(int(count))
    expected = values.copy()
    for _ in range(2):  # Python may change the arrays between calls
        values[::3] += 1
        expected[::3] += 1
        total = smooth(values, np.empty_like(values), len(values), PASSES)
        for _ in range(2 * PASSES):
            expected[1:-1] = (expected[:-2] + expected[1:-1] + expected[2:]) / 3
        np.testing.assert_allclose(values, expected, rtol=1e-12)
        np.testing.assert_allclose(total, expected.sum(), rtol=1e-9)
    print("NumPy agrees")


if __name__ == "__main__":
    main(*sys.argv[1:])
