"""Maximum likelihood against a brute-force search, and its intervals against simulation."""

import numpy as np
import pytest
from scipy import optimize, stats
from test_matrices import FORMS

from ibp_lecture import matrices, sample_stable_ibp, theory
from ibp_lecture.datasets import load_speeches
from ibp_lecture.inference import fit_ibp

Z = sample_stable_ibp(8, 0.4, 2, 120, rng=0)


@pytest.mark.parametrize(
    "held",
    [{}, {"sigma": 0}, {"sigma": 0.7}, {"c": 1}, {"c": -0.3}, {"c": 0}, {"sigma": 0, "c": 1}],
)
def test_the_fit_is_the_peak_of_log_pmf(held):
    free = {k: v for k, v in {"alpha": 5, "sigma": 0.5, "c": 1.5}.items() if k not in held}

    def loss(x):
        try:
            return -theory.log_pmf(Z, **dict(zip(free, x, strict=True)), **held)
        except ValueError:
            return np.inf

    peak = optimize.minimize(loss, list(free.values()), method="Nelder-Mead", tol=1e-7)
    fit = fit_ibp(Z, **held)
    assert [getattr(fit, name) for name in free] == pytest.approx(peak.x, rel=1e-4)
    assert fit.log_likelihood == pytest.approx(-peak.fun)
    assert all(getattr(fit, k) == v and fit.standard_errors[k] == 0 for k, v in held.items())


def test_alpha_alone_has_the_poisson_standard_error():
    K = Z.shape[1]
    fit = fit_ibp(Z, sigma=0, c=1)
    assert fit.standard_errors["alpha"] == pytest.approx(fit.alpha / np.sqrt(K))


@pytest.mark.parametrize(
    ("truth", "n"),
    [((10, 0.5, 1), 1000), ((10, 0, 3), 300), ((30, 0.8, -0.5), 100), ((5, 0.3, 1), 10_000)],
)
def test_intervals_cover(truth, n):
    size, rng, hits, at_zero = 1000, np.random.default_rng(0), [], 0
    for _ in range(size):
        whole = sample_stable_ibp(*truth, 3 * n, rng=rng, sparse=True)
        fit = fit_ibp(whole[:n])
        forecast = fit.forecast(3 * n)
        errors = np.abs(np.subtract([fit.alpha, fit.sigma, fit.c], truth))
        errors[0] = fit.alpha * abs(np.log(fit.alpha / truth[0]))  # alpha's interval is in logs
        covered = errors < 1.96 * np.array(list(fit.standard_errors.values()))
        hits.append([*covered, forecast.low <= whole.shape[1] <= forecast.high])
        at_zero += fit.sigma == 0
    coverage = np.mean(hits, axis=0)
    print(truth, n, "alpha, sigma, c, forecast:", coverage.round(3), "at zero:", at_zero)
    margin = 4 * stats.binom(size, 0.95).std() / size
    nominal = np.array([0.935, 0.95, 0.95, 0.95])  # alpha's falls short: see docs/performance.md
    assert (coverage > nominal - margin).all()
    if truth[1] == 0:
        assert at_zero > size / 3
    else:
        assert (coverage < 0.95 + margin).all()


def test_forecast_starts_from_what_was_seen():
    fit, K = fit_ibp(Z), Z.shape[1]
    assert fit.forecast(120) == (K, K, K)
    expected, low, high = fit.forecast([200, 10**8], level=0.5)
    assert (low < expected).all() and (expected < high).all()
    assert fit.forecast(200).high > high[0]
    for arguments, message in ((119,), "n must be .* from 120"), ((200, 95), "level"):
        with pytest.raises(ValueError, match=message):
            fit.forecast(*arguments)


@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
@pytest.mark.parametrize("form", FORMS)
def test_form_order_and_empty_columns_change_nothing(form):
    rng = np.random.default_rng(0)
    shuffled = rng.permutation(rng.permutation(np.pad(Z, [(0, 0), (0, 9)]), axis=1))
    fit, clean = fit_ibp(FORMS[form](shuffled.astype(int))), fit_ibp(Z)
    assert (fit.alpha, fit.sigma, fit.c) == (clean.alpha, clean.sigma, clean.c)
    assert fit.log_likelihood == pytest.approx(clean.log_likelihood)


@pytest.mark.parametrize(
    "small",
    [np.zeros((0, 0)), np.zeros((9, 4)), np.ones((1, 9)), Z[:2], np.eye(9), np.ones((9, 4))],
)
def test_too_small_says_so(small):
    with pytest.raises(ValueError, match="too small"):
        fit_ibp(small)


def test_any_tiny_matrix_is_fitted_or_refused():
    rng = np.random.default_rng(0)
    for _ in range(300):
        tiny = rng.random(rng.integers(1, 8, 2)) < rng.random()
        try:
            fit = fit_ibp(tiny, **rng.choice([{}, {"sigma": 0.3}, {"c": 1}, {"c": -0.5}]))
        except ValueError as error:
            assert "too small" in str(error)
        else:
            assert np.isfinite([*fit.standard_errors.values(), *fit.forecast(50)]).all()


def test_the_corpus_is_whole():
    Z, words, speaker, speech = load_speeches()
    assert Z.shape == (len(speaker), len(words)) and len(speech) == len(speaker)
    assert set(speaker) == {"Washington", "Lincoln", "Kennedy", "Obama"}
    degrees = matrices.feature_degrees(Z)
    assert degrees.min() == 1 and words[degrees.argmax()] == "the"
    users = speaker[Z[:, [words.tolist().index("emancipation")]].nonzero()[0]]
    assert (users == "Lincoln").mean() > 0.8
