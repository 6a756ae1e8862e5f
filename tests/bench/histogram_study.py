"""The study of histogram_study.repro in NumPy. Usage: histogram_study.py loop|vectorised"""

import itertools
import json
import sys
import time
from typing import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import special  # type: ignore

Floats = NDArray[np.float64]
REPS = 1000
SETTINGS = list(itertools.product([100, 1000], [0.1, 0.01], range(5, 26)))
SQUARED_DENSITY = special.beta(19, 19) / special.beta(10, 10) ** 2

generator = np.random.default_rng(1)


def bin_masses(m: int) -> Floats:
    return np.diff(special.betainc(10, 10, np.arange(m + 1) / m))


def looped(n: int, epsilon: float, m: int) -> Floats:
    masses = bin_masses(m)
    errors = np.empty(REPS)
    for rep in range(REPS):
        counts, _ = np.histogram(generator.beta(10, 10, n), m, (0, 1))
        noisy = np.maximum(counts + generator.laplace(0, 2 / epsilon, m), 0)
        total = noisy.sum()
        shares = noisy / total if total > 0 else np.full(m, 1 / m)
        errors[rep] = m * shares @ (shares - 2 * masses) + SQUARED_DENSITY
    return errors


def vectorised(n: int, epsilon: float, m: int) -> Floats:
    bins = (generator.beta(10, 10, (REPS, n)) * m).astype(np.int64)
    bins += m * np.arange(REPS)[:, None]
    counts = np.bincount(bins.ravel(), minlength=REPS * m).reshape(REPS, m)
    noisy = np.maximum(counts + generator.laplace(0, 2 / epsilon, (REPS, m)), 0)
    totals = noisy.sum(axis=1, keepdims=True)
    shares = np.divide(noisy, totals, out=np.full((REPS, m), 1 / m), where=totals > 0)
    errors: Floats = m * (shares * (shares - 2 * bin_masses(m))).sum(axis=1) + SQUARED_DENSITY
    return errors


def main() -> None:
    ways: dict[str, Callable[[int, float, int], Floats]] = {
        "loop": looped,
        "vectorised": vectorised,
    }
    start = time.perf_counter()
    means = [ways[sys.argv[1]](*setting).mean() for setting in SETTINGS]
    print(json.dumps({"seconds": time.perf_counter() - start, "error": np.mean(means)}))


if __name__ == "__main__":
    main()
