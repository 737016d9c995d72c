"""Recovery of planted shapes, in data sets out of 20"""

import numpy as np

from ibp_lecture.datasets import make_images
from ibp_lecture.inference import infer_features
from tests.benchmarks.measure import report
from tests.planted import finds_the_shapes

SEEDS = range(1000, 1020)  # not those of the tests
SHAPES = [("corners", 4), ("bars", 4), ("bars", 6), ("random", 3), ("random", 5), ("random", 6)]


def resembles_all_four(noise, seed):
    """As notebook 6's last figure judges it."""
    X, _, planted = make_images(100, noise, rng=seed)
    chain = infer_features(X, alpha=2, sweeps=500, rng=seed)
    found = chain.A[chain.Z.mean(axis=0) >= 0.05]
    return all(any(np.corrcoef(shape, a)[0, 1] > 0.8 for a in found) for shape in planted)


def run():
    for n in 100, 1000:
        for kind, number in SHAPES:
            hits = sum(finds_the_shapes(n, seed, kind, number) for seed in SEEDS)
            report(f"N = {n:,}, {number} shapes ({kind})", hits, at_least=19)
        hits = sum(finds_the_shapes(n, seed, warm_up=False) for seed in SEEDS)
        report(f"N = {n:,}, 4 shapes (corners), without the warm-up", hits)
    for noise in 0.6, 0.7, 0.8, 0.9, 1.0:
        report(f"N = 100, noise sd {noise}", sum(resembles_all_four(noise, s) for s in SEEDS))
