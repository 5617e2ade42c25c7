"""Calls smooth.c on NumPy arrays, and checks it against NumPy.

    python3 smooth.py ./libsmooth.so [COUNT]
"""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

PASSES, CALLS = 2, 4


@contextmanager
def retained(library: ctypes.CDLL, *arrays: NDArray[np.float64]) -> Iterator[None]:
    """Lets contiguous arrays stay on the GPU between calls.  Python must leave them alone meanwhile."""
    ranges = [(ctypes.c_void_p(array.ctypes.data), ctypes.c_size_t(array.nbytes)) for array in arrays]
    for address, size in ranges:
        library.offload_retain(address, size)
    try:
        yield
    finally:
        for address, size in ranges:
            library.offload_release(address, size)


def main(path: str, count: str = "20000") -> None:
    array = np.ctypeslib.ndpointer(np.float64, flags="C_CONTIGUOUS")
    library = ctypes.CDLL(path)
    smooth = library.smooth
    smooth.argtypes = [array, array, ctypes.c_long, ctypes.c_int]
    smooth.restype = ctypes.c_double

    values = np.random.default_rng(1).random(int(count))
    expected, scratch = values.copy(), np.empty_like(values)
    for _ in range(2):  # Python may change the arrays between calls,
        values[::3] += 1
        expected[::3] += 1
        with retained(library, values, scratch):  # but not between these
            for _ in range(CALLS):
                total = smooth(values, scratch, len(values), PASSES)
        for _ in range(2 * PASSES * CALLS):
            expected[1:-1] = (expected[:-2] + expected[1:-1] + expected[2:]) / 3
        np.testing.assert_allclose(values, expected, rtol=1e-12)
        np.testing.assert_allclose(total, expected.sum(), rtol=1e-9)
    print("NumPy agrees")


if __name__ == "__main__":
    main(*sys.argv[1:])
