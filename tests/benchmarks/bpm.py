"""The Bayes point machine"""

import warnings
from functools import partial

import numpy as np
from scipy.sparse import csr_array
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from ibp_lecture.bpm import BayesPointMachine
from ibp_lecture.bpm.checks import training_bytes
from tests.benchmarks.measure import first_call_seconds, peak_bytes, report, seconds

ROWS, FEATURES, ONES, CLASSES = 20_000, 10_000, 30, 5


def make_data(rows, seed):
    """Distinct features with P(f) ∝ 1 / (f + 10), and labels drawn from the model."""
    weights = np.random.default_rng(0).normal(size=(FEATURES, CLASSES))
    rng, popularity = np.random.default_rng(seed), 1 / (np.arange(FEATURES) + 10)
    picks = rng.choice(FEATURES, (rows, 2 * ONES), p=popularity / popularity.sum())
    indices = np.array(
        [sorted(list(dict.fromkeys(row))[:ONES]) for row in picks.tolist()], np.int32
    )
    indptr = ONES * np.arange(rows + 1, dtype=np.int32)
    X = csr_array((np.ones(indices.size), indices.ravel(), indptr), shape=(rows, FEATURES))
    return X, (X @ weights + rng.normal(size=(rows, CLASSES))).argmax(axis=1)


def sweep(times, X, y):
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        BayesPointMachine(max_iter=times, tol=0).fit(X, y)


def run():
    (X, y), (new_X, new_y), large = make_data(ROWS, 1), make_data(5000, 2), make_data(10 * ROWS, 3)
    ours, theirs = BayesPointMachine(), LogisticRegression(max_iter=1000)
    with warnings.catch_warnings(action="error", category=ConvergenceWarning):
        fit, logistic = seconds(partial(ours.fit, X, y), partial(theirs.fit, X, y))
    detail = f"{fit:.2f} s and {logistic:.2f} s"
    report("A default fit, over logistic regression's", fit / logistic, detail, at_most=1.2)
    exact = BayesPointMachine(tol=1e-8).fit(X, y)
    off = np.abs(ours.weight_mean_ - exact.weight_mean_) / np.sqrt(exact.weight_variance_)
    report("Its sweeps", ours.n_iter_, f"ending {off.max():.1g} sd from the fixed point")
    loss, their_loss = (log_loss(new_y, model.predict_proba(new_X)) for model in (ours, theirs))
    report("Held-out log loss, against logistic regression's", loss, at_most=their_loss)

    small_job, large_job = partial(sweep, 10, X, y), partial(sweep, 10, *large)
    short, long = seconds(small_job, large_job, rounds=3)
    report("Ten times the rows: time", long / short, at_most=12)
    memory = peak_bytes(small_job)
    large_memory = peak_bytes(large_job)
    report("Ten times the rows: memory", large_memory / memory, at_most=12)
    share, detail = large_memory / training_bytes(large[0], CLASSES), f"{large_memory / 1e6:.0f} MB"
    report("That memory, over the bound that the size limit uses", share, detail, at_most=1)

    chunks = [(X[k::4], y[k::4]) for k in range(4)]
    shared = BayesPointMachine()
    in_chunks = peak_bytes(partial(shared.fit_chunks, chunks, range(CLASSES)))
    detail = f"{in_chunks / 1e6:.0f} MB and {memory / 1e6:.0f} MB"
    report("Memory of fit_chunks, in 4 chunks, over fit", in_chunks / memory, detail, 1)
    gap = np.abs(shared.weight_mean_ - ours.weight_mean_).max()
    report("Largest gap between their means", gap, f"{shared.n_iter_} passes")

    irises, species = load_iris(return_X_y=True)
    times = 1.7e9 + np.random.default_rng(0).uniform(0, 1e4, len(irises))
    for name, table in ("+ 10^5", irises + 1e5), ("with timestamps", np.c_[irises, times]):
        model = BayesPointMachine().fit(table, species)
        detail = f"accuracy {model.score(table, species):.2f}"
        report(f"Iris {name}: sweeps to converge", model.n_iter_, detail)

    setup = "from ibp_lecture.bpm import BayesPointMachine"
    compiling = first_call_seconds(setup, "BayesPointMachine().fit([[0], [1]], [0, 1])")
    report("First compile, seconds", compiling, at_most=10)
