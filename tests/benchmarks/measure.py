"""Timing, memory and reporting for the benchmarks."""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc

import numpy as np


def seconds(*jobs, rounds=7):
    """Each job's median time. The jobs take turns, so that a busy spell slows them alike."""
    times = np.zeros((rounds, len(jobs)))
    for turn, k in np.ndindex(times.shape):
        start = time.perf_counter()
        jobs[k]()
        times[turn, k] = time.perf_counter() - start
    return np.median(times, axis=0)


def peak_bytes(job):
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def first_call_seconds(setup, call):
    """The time that `call` takes in a new process with an empty numba cache."""
    code = f"{setup}; import time; t = time.perf_counter(); {call}; print(time.perf_counter() - t)"
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        return float(subprocess.check_output([sys.executable, "-c", code], env=environment))


def report(what, value, detail="", at_most=None, at_least=None):
    verdict = ""
    if at_most is not None:
        verdict = f"{'meets' if value <= at_most else 'MISSES'} <= {at_most:.3g}"
    if at_least is not None:
        verdict = f"{'meets' if value >= at_least else 'MISSES'} >= {at_least:.3g}"
    print(f"  {what:<62}{value:>8.3g}  {verdict:<16}{detail}", flush=True)
