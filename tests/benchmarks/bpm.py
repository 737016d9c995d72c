"""The Bayes point machine"""

import warnings
from functools import partial

import numpy as np
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from ibp_lecture.bpm import BayesPointMachine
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
    with warnings.catch_warnings(action="error"):
        (converging,) = seconds(partial(ours.fit, X, y), rounds=1)
    report("Sweeps to converge by default", ours.n_iter_, f"{converging:.1f} s")
    thirty, logistic = seconds(partial(sweep, 30, X, y), partial(theirs.fit, X, y))
    detail = f"{thirty:.2f} s and {logistic:.2f} s"
    report("A fit of 30 sweeps over logistic regression's", thirty / logistic, detail, 0.8)
    loss, their_loss = (log_loss(new_y, model.predict_proba(new_X)) for model in (ours, theirs))
    report("Held-out log loss, against logistic regression's", loss, at_most=their_loss)

    small_job, large_job = partial(sweep, 10, X, y), partial(sweep, 10, *large)
    short, long = seconds(small_job, large_job, rounds=3)
    report("Ten times the rows: time", long / short, at_most=12)
    memory = peak_bytes(small_job)
    report("Ten times the rows: memory", peak_bytes(large_job) / memory, at_most=12)

    chunks = [(X[k::4], y[k::4]) for k in range(4)]
    shared = BayesPointMachine()
    in_chunks = peak_bytes(partial(shared.fit_chunks, chunks, range(CLASSES)))
    detail = f"{in_chunks / 1e6:.0f} MB and {memory / 1e6:.0f} MB"
    report("Memory of fit_chunks, in 4 chunks, over fit", in_chunks / memory, detail, 1)
    gap = np.abs(shared.weight_mean_ - ours.weight_mean_).max()
    report("Largest gap between their means", gap, f"{shared.n_iter_} passes")

    setup = "from ibp_lecture.bpm import BayesPointMachine"
    compiling = first_call_seconds(setup, "BayesPointMachine().fit([[0], [1]], [0, 1])")
    report("First compile, seconds", compiling, at_most=10)
