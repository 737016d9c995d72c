"""The Gibbs sampler against enumerated posteriors and planted features."""

import inspect
from itertools import product

import numpy as np
import pandas as pd
import pytest
from planted import finds_the_shapes
from scipy import sparse, special, stats

from ibp_lecture import theory
from ibp_lecture.datasets import make_images
from ibp_lecture.inference import infer_features, model, sweep

TINY = np.array([[2.5, -2], [2, 0.5], [0.2, 1.5]])
FIXED = {"alpha": 1, "sigma_x": 0.5, "sigma_a": 1}


def classes(N, most):
    """Every class with up to `most` columns: its K, Z Zᵀ and log prior / α^K e^(−Λ)."""
    columns = np.array(list(product([0, 1], repeat=N)))[1:]
    counts = np.zeros((1, 0), int)
    for _ in columns:
        counts = np.array([[*row, k] for row in counts for k in range(most + 1 - row.sum())])
    m = columns.sum(axis=1)
    log_prior = counts @ special.betaln(m, N - m + 1) - special.gammaln(counts + 1).sum(axis=1)
    return counts.sum(axis=1), np.einsum("ch,hi,hj->cij", counts, columns, columns), log_prior


def log_likelihood(X, overlaps, var_x, var_a):
    covariance = var_x * np.eye(len(X)) + var_a * overlaps
    misfit = np.einsum("...ij,ij->...", np.linalg.inv(covariance), X @ X.T)
    return -(X.shape[1] * np.linalg.slogdet(2 * np.pi * covariance)[1] + misfit) / 2


def errors_off(trace, exact):
    batches = np.reshape(trace, (50, -1)).mean(axis=1)
    return abs(batches.mean() - exact) / stats.sem(batches)


@pytest.fixture(scope="module")
def exact_k():
    K, overlaps, log_prior = classes(3, 13)
    return np.bincount(K, special.softmax(log_prior + log_likelihood(TINY, overlaps, 0.25, 1)))


def test_the_chain_matches_the_enumerated_posterior(exact_k):
    mean = exact_k @ np.arange(exact_k.size)
    assert mean == pytest.approx(3.7676, abs=1e-4)
    K = infer_features(TINY, sweeps=40_000, rng=0, **FIXED).n_features
    print(f"E[K] = {K.mean():.4f}, {errors_off(K, mean):.1f} standard errors off")
    assert errors_off(K, mean) < 4
    assert errors_off(K, 3.551) > 8  # the mean of the mildest way to drop singletons too early
    assert all(errors_off(k == K, exact_k[k]) < 4 for k in range(1, 8))


def test_that_comparison_catches_singletons_dropped_before_the_scan(exact_k, monkeypatch):
    removal = "        _update(-1, z, M, W, m, residual, Mz, spread)\n"
    source = inspect.getsource(sweep).replace("cache=True", "cache=False")
    assert removal in source
    drop = "        for k in range(K):\n            z[k] = z[k] and m[k] > 0\n"
    exec(source.replace(removal, removal + drop), faulty := {"__name__": "faulty"})
    monkeypatch.setattr(model, "sweep", faulty["sweep"])
    K = infer_features(TINY, sweeps=10_000, rng=0, **FIXED).n_features
    print(f"E[K] = {K.mean():.4f}")
    assert errors_off(K, exact_k @ np.arange(exact_k.size)) > 4


def test_sampled_parameters_match_quadrature():
    X = TINY[:2]
    mean_square, harmonic = (X**2).mean(), 1.5
    K, overlaps, log_prior = classes(2, 14)
    log_prior += special.gammaln(K + 1) - (K + 1) * np.log(1 + harmonic)  # α integrated out
    log_vars = np.linspace(-7, 6, 40)
    var_x, var_a = np.exp(log_vars)[:, None, None], np.exp(log_vars)[:, None]
    log_joint = log_likelihood(X, overlaps, var_x[..., None, None], var_a[..., None, None])
    log_joint += log_prior + stats.invgamma(1, scale=0.01 * mean_square).logpdf(var_x)
    log_joint += stats.invgamma(2, scale=2 * mean_square).logpdf(var_a) + np.log(var_x * var_a)
    posterior = special.softmax(log_joint)

    chain = infer_features(X, sweeps=20_000, rng=0)
    for trace, values in [
        (chain.n_features, K),
        (chain.alpha, (1 + K) / (1 + harmonic)),
        (np.log(chain.sigma_x**2), np.log(var_x)),
        (np.log(chain.sigma_a**2), np.log(var_a)),
    ]:
        assert errors_off(trace, (posterior * values).sum()) < 4


def test_log_joint_is_the_prior_times_a_multivariate_normal():
    X = make_images(12, rng=0).X
    chain, mean_square = infer_features(X, sweeps=3, rng=0), (X**2).mean()
    Z, alpha, var_x, var_a = (
        chain.Z,
        chain.alpha[-1],
        chain.sigma_x[-1] ** 2,
        chain.sigma_a[-1] ** 2,
    )
    copies = np.unique(Z, axis=1, return_counts=True)[1]
    orderings = special.gammaln(Z.shape[1] + 1) - special.gammaln(copies + 1).sum()
    expected = theory.log_pmf(Z, alpha) - orderings + stats.expon.logpdf(alpha)
    expected += log_likelihood(X, Z @ Z.T.astype(float), var_x, var_a)
    expected += stats.invgamma(1, scale=0.01 * mean_square).logpdf(var_x)
    expected += stats.invgamma(36, scale=36 * mean_square).logpdf(var_a)
    assert chain.log_joint[-1] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("n", "kind", "number"),
    [(100, "corners", 4), (1000, "corners", 4), (100, "bars", 3), (100, "random", 6)],
)
def test_planted_features_are_found_from_a_cold_start(n, kind, number):
    assert sum(finds_the_shapes(n, seed, kind, number) for seed in range(100, 120)) >= 19


def test_the_same_rng_gives_the_same_chain_for_any_form_or_scale():
    X = make_images(60, rng=1).X
    calls = []
    chain = infer_features(X, sweeps=5, rng=2, callback=lambda *call: calls.append(call))
    assert calls[0] == (0, 5) and calls[-5:] == [(k, 5) for k in range(1, 6)]
    assert [state.Z.shape for state in chain.states] == [(60, K) for K in chain.n_features]
    for same in X, X.tolist(), np.asfortranarray(X), pd.DataFrame(X), sparse.csr_array(X):
        assert np.array_equal(infer_features(same, sweeps=5, rng=2).log_joint, chain.log_joint)
    for factor in 1000, 1e-200:
        scaled = infer_features(factor * X, sweeps=5, rng=2)
        assert np.array_equal(scaled.Z, chain.Z)
        assert scaled.A / factor == pytest.approx(chain.A)


def test_pure_noise_zeros_and_alpha_zero_have_no_features():
    noise = np.random.default_rng(0).normal(0, 3, (100, 20))
    chain = infer_features(noise, rng=0)
    assert not (chain.Z.mean(axis=0) >= 0.05).any()
    assert chain.sigma_x.mean() == pytest.approx(3, abs=4 * 3 / np.sqrt(2 * noise.size))
    for X, options in (np.zeros((20, 5)), {}), (make_images(rng=0).X, {"alpha": 0}):
        chain = infer_features(X, rng=0, **options)
        assert chain.Z.shape == (len(X), 0) and chain.A.shape == (0, X.shape[1])
        assert np.isfinite(chain.log_joint).all()


@pytest.mark.parametrize(
    "X",
    [
        [[1.0, -2.0, 3.0]],
        [[4]],
        np.full((30, 4), 7),
        np.column_stack([make_images(rng=0).X, np.ones(100), np.zeros(100)]),
        make_images(300, noise=0, rng=0).X,
    ],
    ids=["one row", "one cell", "constant", "constant columns", "no noise"],
)
def test_degenerate_data_is_explained(X):
    chain = infer_features(X, rng=0)
    assert np.isfinite(chain.log_joint).all()
    assert np.sqrt(np.mean((X - chain.Z @ chain.A) ** 2)) < 4 * chain.sigma_x[-1]


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        ([[1, np.nan]], {}, "NaN"),
        ([[np.inf]], {}, "infinity"),
        ([1, 2], {}, "two-dimensional"),
        (np.ones((2, 6, 6)), {}, "two-dimensional"),
        (np.ones((0, 3)), {}, "shape"),
        (TINY, {"sweeps": 0}, "sweeps"),
        (TINY, {"alpha": -1}, "alpha"),
        (TINY, {"sigma_x": 0}, "sigma_x"),
        (TINY, {"sigma_a": np.nan}, "sigma_a"),
        (make_images(300, rng=0).X, {"sigma_x": 0.01, "alpha": 100}, "limit of 200 features"),
    ],
)
def test_bad_input_is_named(X, options, message):
    with pytest.raises(ValueError, match=message):
        infer_features(X, rng=0, **options)
