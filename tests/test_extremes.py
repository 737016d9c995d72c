"""The models where floating point is strained: huge c, tiny w and narrow number types."""

import math
from fractions import Fraction

import numpy as np
import pytest

from ibp_lecture import coupled, sample_beta_process, sample_stable_ibp, textbook, theory

HUGE = [1e9, 1e15, 1e18, 1e300]


def rising(x, terms):
    return math.prod((Fraction(x) + j for j in range(terms)), start=Fraction(1))


def column_rate(m, n, sigma, c):
    """f(m) / α in rational arithmetic, from the buffet's rules."""
    sigma, c = Fraction(sigma), Fraction(c)
    return rising(1 - sigma, m - 1) * rising(c + sigma, n - m) / rising(1 + c, n - 1)


@pytest.mark.parametrize("c", HUGE)
@pytest.mark.parametrize("sigma", [0, 0.5])
def test_closed_forms_at_a_huge_c(sigma, c):
    exact = [float(3 * math.comb(5, m) * column_rate(m, 5, sigma, c)) for m in range(1, 6)]
    counts = theory.expected_degree_counts(3, 5, sigma=sigma, c=c)
    assert counts == pytest.approx(exact, rel=1e-10, abs=0)
    assert theory.expected_features(3, 5, sigma=sigma, c=c) == pytest.approx(sum(exact), rel=1e-12)
    shared = math.log(3 * column_rate(2, 2, sigma, c)) - 3 - 3 * (c + sigma) / (c + 1)
    assert theory.log_pmf([[1], [1]], 3, sigma=sigma, c=c) == pytest.approx(shared, rel=1e-12)


@pytest.mark.parametrize("c", HUGE)
def test_limits_at_a_huge_c(c):
    """At σ = ½, Γ(1+c) / Γ(c+σ) tends to √c, and a lone object's c w to Gamma(½)."""
    shape = {"sigma": 0.5, "c": c}
    assert theory.asymptotic_features(3, 100, **shape) == pytest.approx(60 * c**0.5, rel=1e-9)
    assert theory.expected_atoms_above(1 / c, 3, 1, **shape) == pytest.approx(3 * math.erfc(1))
    if c < 1e150:
        density = 3 * c**2 / math.e / math.pi**0.5
        assert theory.levy_density(1 / c, 3, **shape) == pytest.approx(density)


@pytest.mark.parametrize("c", HUGE)
@pytest.mark.parametrize("sampler", [sample_stable_ibp, textbook.sample_stable_ibp])
def test_at_a_huge_c_every_row_has_poisson_alpha_features_of_its_own(sampler, c):
    Z = sampler(20, 0.5, c, 100, rng=0)
    assert Z.sum() == Z.shape[1]
    assert abs(Z.sum() - 2000) < 4 * 2000**0.5


@pytest.mark.parametrize("c", HUGE)
def test_weights_at_a_huge_c(c):
    fast = sample_beta_process(4000, 1, sigma=0.5, c=c, rng=0)
    for draw in fast, coupled.draw(4000, 1, sigma=0.5, c=c):
        assert abs(np.mean(c * draw.weights) - 0.5) < 4 * (0.5 / 4000) ** 0.5


@pytest.mark.parametrize("w", [1e-12, 1e-17, 1e-300, np.float32(1e-9), np.float16(0.3)], ids=repr)
@pytest.mark.parametrize("sigma", [0.5, 0.999])
def test_atoms_above_a_tiny_or_narrow_w(sigma, w):
    """With c + σ = 1, a lone object's weights are Beta(1−σ, 1)."""
    exact = 3 * (1 - float(w) ** (1 - sigma))
    above = theory.expected_atoms_above(w, 3, 1, sigma=sigma, c=1 - sigma)
    assert above == pytest.approx(exact, rel=1e-11)


@pytest.mark.parametrize("w", [np.float32(1e-30), np.float16(1e-4), Fraction(1, 3)], ids=repr)
def test_the_density_at_a_narrow_w(w):
    exact = 1.5 * float(w) ** -1.5
    assert theory.levy_density([w], 3, sigma=0.5, c=0.5)[0] == pytest.approx(exact, rel=1e-12)


def test_the_density_where_it_is_unbounded():
    assert theory.levy_density([1e-300, 1], 3, sigma=0.5, c=0).tolist() == [np.inf, np.inf]
    assert theory.levy_density([1e-300, 1], 0, sigma=0.5, c=0).tolist() == [0, 0]


@pytest.mark.parametrize("w", [0, 1.5, np.nan, [0.5, np.nan], [0.5, None], "0.5", True])
def test_a_bad_w_is_named(w):
    for function, more in (theory.levy_density, ()), (theory.expected_atoms_above, (5,)):
        with pytest.raises((TypeError, ValueError), match=r"^w must be"):
            function(w, 3, *more)


def test_the_share_of_a_huge_degree():
    m = 10**8  # at σ = ½ the share is binom(2m, m) / (4^m (2m − 1))
    exact = (1 - 1 / (8 * m)) / math.sqrt(math.pi * m) / (2 * m - 1)
    assert theory.limiting_degree_share(m, 0.5) == pytest.approx(exact, rel=1e-11, abs=0)


def test_narrow_parameters_do_not_wrap_round():
    narrow, plain = {"sigma": np.float16(0.5), "c": np.uint8(200)}, {"sigma": 0.5, "c": 200}
    draws = [textbook.sample_stable_ibp(2, n=100, rng=0, **shape) for shape in (narrow, plain)]
    assert np.array_equal(*draws)
    above = theory.expected_atoms_above(0.01, 3, np.uint8(255), **narrow)
    assert above == theory.expected_atoms_above(0.01, 3, 255, **plain)
