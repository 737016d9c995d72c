"""Measure speed, as ratios within one run.

Usage: uv run --extra test python -m tests.benchmarks [samplers inference recovery bpm sliders]
"""

import sys
from importlib import import_module

from threadpoolctl import threadpool_limits

for name in sys.argv[1:] or ["samplers", "inference", "recovery", "bpm", "sliders"]:
    benchmark = import_module(f"tests.benchmarks.{name}")
    print(f"\n{benchmark.__doc__.splitlines()[0]}")
    with threadpool_limits(1):
        benchmark.run()
