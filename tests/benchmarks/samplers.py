"""Samplers"""

from functools import partial

import numpy as np

from ibp_lecture import sample_ibp, sample_stable_ibp, textbook
from tests.benchmarks.measure import peak_bytes, report, seconds


def run():
    for name, sampler in [
        ("IBP", partial(sample_ibp, 10, rng=0, sparse=True)),
        ("stable IBP", partial(sample_stable_ibp, 10, 0.5, 1, rng=0, sparse=True)),
    ]:
        small, large = partial(sampler, 10**6), partial(sampler, 10**7)
        ones, more_ones = small().nnz, large().nnz
        draw, floor, long = seconds(small, partial(np.random.default_rng(0).random, ones), large)
        report(f"{name}, n = 10^6, over rng.random", draw / floor, f"{1e3 * draw:.0f} ms", 5)
        report(f"{name}, peak bytes a one", peak_bytes(small) / ones, at_most=20)
        ratio = (long / more_ones) / (draw / ones)
        report(f"{name}, time a one at n = 10^7 over 10^6", ratio, f"{long:.2f} s", 1.5)

    jobs = (partial(f, 10, 10_000, rng=0) for f in (sample_ibp, textbook.sample_ibp))
    fast, slow = seconds(*jobs, rounds=21)
    report("textbook.sample_ibp(10, 10_000) over sample_ibp", slow / fast, f"{1e3 * fast:.1f} ms")
