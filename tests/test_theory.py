"""Closed forms against exact arithmetic, quadrature and the buffet's own rules."""

from collections import defaultdict
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from scipy import integrate, special, stats

from ibp_lecture import theory

SHAPES = [(0, 1), (0, 0.1), (1e-12, 1), (0.5, 1), (0.5, -0.499999), (0.999, 3), (0.3, 1e9)]


@pytest.mark.parametrize(("sigma", "c"), SHAPES)
def test_expected_features_match_rational_arithmetic(sigma, c):
    rate, rates = Fraction(3), []
    for i in range(1, 1301):
        rates.append(float(rate))
        rate *= (i - 1 + Fraction(c) + Fraction(sigma)) / (i + Fraction(c))
    assert theory.new_feature_rates(3, 1300, sigma=sigma, c=c) == pytest.approx(rates, rel=1e-11)
    totals = theory.expected_features(3, np.arange(1301), sigma=sigma, c=c)
    assert totals == pytest.approx(np.cumsum([0, *rates]), rel=1e-11)


def test_expected_features_at_the_largest_n():
    n = 10**8
    assert theory.expected_features(2, n) == pytest.approx(
        2 * (special.psi(n + 1) + np.euler_gamma)
    )
    gamma_form = 4 * (special.poch(n + 1, 0.5) / special.gamma(1.5) - 1)
    assert theory.expected_features(2, n, sigma=0.5) == pytest.approx(gamma_form, rel=1e-10)
    assert theory.asymptotic_features(2, n, sigma=0.5) == pytest.approx(gamma_form, rel=1e-3)
    assert theory.asymptotic_features(2, n) == pytest.approx(2 * np.log(n))


@pytest.mark.parametrize(("sigma", "c"), [(0, 1), (0, 4), (0.5, 1), (0.3, 0.2)])
def test_degree_counts_integrate_the_levy_density(sigma, c):
    def rate(w, m):
        return stats.binom.pmf(m, 6, w) * theory.levy_density(w, 3, sigma=sigma, c=c)

    integrals = [integrate.quad(rate, 0, 1, args=(m,))[0] for m in range(1, 7)]
    counts = theory.expected_degree_counts(3, 6, sigma=sigma, c=c)
    assert counts == pytest.approx(integrals, rel=1e-6)
    assert counts @ np.arange(1, 7) == pytest.approx(3 * 6)
    assert counts.sum() == pytest.approx(theory.expected_features(3, 6, sigma=sigma, c=c))


def test_atoms_above_integrate_the_density_of_atoms_seen():
    def seen(w):
        return theory.levy_density(w, 3, sigma=0.4, c=2) * (1 - (1 - w) ** 20)

    integrals = [integrate.quad(seen, w, 1)[0] for w in (0.01, 0.5)]
    assert theory.expected_atoms_above([0.01, 0.5], 3, 20, sigma=0.4, c=2) == pytest.approx(
        integrals
    )


def test_degree_shares_reach_their_limit():
    counts = theory.expected_degree_counts(1, 10**6, sigma=0.6)
    limit = theory.limiting_degree_share(np.arange(1, 11), 0.6)
    assert counts[:10] / counts.sum() == pytest.approx(limit, rel=1e-3)


def test_finite_model_integrates_its_prior():
    empty = stats.beta(0.5, 1).expect(lambda w: (1 - w) ** 7)
    assert theory.expected_finite_features(5, 7, 10) == pytest.approx(10 * (1 - empty))


@pytest.mark.parametrize(("sigma", "c"), [(0, 1), (0.5, -0.2), (0.2, 3)])
def test_log_pmf_sums_every_path_through_the_buffet(sigma, c):
    classes = {(): 1.0}
    for i, rate in enumerate(theory.new_feature_rates(1.3, 3, sigma=sigma, c=c)):
        following = defaultdict(float)
        for columns, p in classes.items():
            chances = np.array([(sum(column) - sigma) / (i + c) for column in columns])
            for picks in product([0, 1], repeat=len(columns)):
                old = [(*column, pick) for column, pick in zip(columns, picks, strict=True)]
                for new in range(5 - len(columns)):
                    step = np.where(picks, chances, 1 - chances).prod()
                    key = tuple(sorted(old + [(0,) * i + (1,)] * new))
                    following[key] += p * step * stats.poisson.pmf(new, rate)
        classes = following
    assert len(classes) == 330
    for columns, p in classes.items():
        Z = np.reshape(columns, (-1, 3)).T
        assert theory.log_pmf(Z, 1.3, sigma=sigma, c=c) == pytest.approx(np.log(p))


def test_log_pmf_at_the_edges():
    assert theory.log_pmf(np.zeros((3, 2)), 0) == 0
    assert theory.log_pmf(np.ones((3, 2)), 0) == -np.inf
    assert theory.log_pmf(np.zeros((0, 0)), 2) == 0
