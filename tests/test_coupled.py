"""Coupled draws are nested, and move little. `test_distributions.py` shows that they are exact."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ibp_lecture import coupled

quickly = settings(derandomize=True, max_examples=50, deadline=None, database=None)
alphas, rows, seeds = st.floats(0, 20), st.integers(0, 60), st.integers(0, 2**64 - 1)


def ones(draw):
    row, column = draw.Z.nonzero()
    return set(zip(row, draw.ids[column], strict=True))


@quickly
@given(alphas, alphas, rows, rows, st.floats(0, 0.95), seeds)
def test_n_appends_rows_and_alpha_adds_ones(alpha, more_alpha, n, more_n, sigma, seed):
    base = ones(coupled.draw(alpha, n, sigma=sigma, seed=seed))
    longer = ones(coupled.draw(alpha, n + more_n, sigma=sigma, seed=seed))
    assert {(row, feature) for row, feature in longer if row < n} == base
    assert base <= ones(coupled.draw(alpha + more_alpha, n, sigma=sigma, seed=seed))


@quickly
@given(alphas, alphas, rows, st.integers(1, 200), st.integers(0, 500), seeds)
def test_the_finite_model_is_nested(alpha, more_alpha, n, p, more_p, seed):
    base = coupled.draw_finite(alpha, n, p, seed=seed)
    wider = coupled.draw_finite(alpha, n, p + more_p, seed=seed)
    assert ones(base) <= ones(wider)
    assert np.array_equal(wider.ids[wider.ids < p], base.ids)
    assert ones(base) <= ones(coupled.draw_finite(alpha + more_alpha, n, p, seed=seed))
    assert np.array_equal(coupled.draw_finite(alpha, n + 5, p, seed=seed).Z[:n], base.Z)


@pytest.mark.parametrize("step", [{"sigma": 0.51}, {"sigma": 0.49}, {"c": 1.1}, {"c": 0.9}])
def test_a_slider_step_changes_few_ones(step):
    changed = []
    for seed in range(100):
        before = ones(coupled.draw(10, 100, sigma=0.5, seed=seed))
        after = ones(coupled.draw(10, 100, **{"sigma": 0.5} | step, seed=seed))
        changed.append(len(before ^ after) / len(before))
    print(f"{step}: {np.mean(changed):.1%} of the ones change")
    assert 0 < np.mean(changed) < 0.06


def test_stick_breaking_is_the_limit_of_the_finite_weights():
    weights = np.sort(coupled.draw_finite(3, 0, 10**6, seed=4).weights)[::-1]
    assert coupled.stick_breaking(3, 10, seed=4) == pytest.approx(weights[:10], rel=1e-4)


def test_the_default_seed_is_not_a_fixed_point_of_the_hash():
    assert coupled.draw(30, 1, seed=0).Z.sum() > 10  # Poisson(30) is lower once in 40,000
