"""The Bayes point machine against Infer.NET, exact posteriors and quadrature."""

import json
import pickle
import tracemalloc
import weakref
from pathlib import Path

import numpy as np
import pytest
from scipy import integrate, sparse, special, stats
from sklearn import datasets
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import PredefinedSplit, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import scale
from sklearn.utils.estimator_checks import parametrize_with_checks

from ibp_lecture.bpm import BayesPointMachine, BayesPointMachineCV
from ibp_lecture.bpm.checks import training_bytes
from ibp_lecture.bpm.prediction import log_win_probabilities, win_probabilities
from ibp_lecture.datasets import load_speeches
from ibp_lecture.textbook.ep import expectation_propagation

CASES = ["iris", "sparse4", "toy2", "toy3"]


def reference(name):
    case = json.loads((Path(__file__).parent / f"reference/infernet/{name}.json").read_text())

    def rows(part):
        indptr = np.cumsum([0, *map(len, part["indices"])])
        parts = np.concatenate(part["values"]), np.concatenate(part["indices"]).astype(int), indptr
        return sparse.csr_array(parts, shape=(len(indptr) - 1, case["model"]["n_features"]))

    return (
        rows(case["train"]),
        np.array(case["train"]["labels"]),
        rows(case["test"]),
        case["outputs"],
    )


def tight(**options):
    return BayesPointMachine(**{"fit_intercept": False, "tol": 1e-10} | options)


def halves(X, y):
    half = len(y) // 2
    return [(X[:half], y[:half]), (X[half:], y[half:])]


def assert_same(model, other, atol=1e-7):
    for name in "weight_mean_", "weight_variance_", "intercept_mean_", "log_evidence_":
        assert getattr(model, name) == pytest.approx(getattr(other, name), abs=atol, rel=0)


@pytest.mark.parametrize("mode", ["batch", "incremental", "fit then incremental", "shared"])
@pytest.mark.parametrize("name", CASES)
def test_equal_to_infernet(name, mode):
    X, y, X_test, outputs = reference(name)
    first, second = halves(X, y)
    model = tight()
    if mode == "batch":
        model.fit(X, y)
    elif mode == "shared":
        model.fit_chunks([first, second], np.unique(y))
    elif mode == "incremental":
        model.partial_fit(*first, np.unique(y)).partial_fit(*second)
    else:
        model.fit(*first).partial_fit(*second)

    entries = ["incremental"] if "incremental" in mode else outputs.keys() & {"batch", mode}
    for entry in entries:
        ours = {
            "mean": model.weight_mean_,
            "variance": model.weight_variance_,
            "log_evidence": model.log_evidence_,
            "test_probabilities": model.predict_proba(X_test),
        }
        errors = {key: np.abs(ours[key] - theirs).max() for key, theirs in outputs[entry].items()}
        print(name, mode, errors)
        assert errors.pop("test_probabilities") < 1e-3
        assert max(errors.values()) < 1e-6


@pytest.mark.parametrize("prior_mean", [0.0, 1.0, -8.0, -9.5, -60.0, -1e6])
def test_one_item_has_the_exact_moments_even_far_in_the_tail(prior_mean):
    # The label says d = w₀ − w₁ + noise > 0, where d is N(prior_mean, 4) and cov(w₀, d) = 1.
    model = tight(prior_mean=[[prior_mean], [0]], tol=1e-6).partial_fit([[1]], [0], classes=[0, 1])
    unit = 1 / max(1, -prior_mean)

    def moment(k):
        density = lambda u: u**k * np.exp(u * unit * (prior_mean / 4 - u * unit / 8))  # noqa: E731
        return integrate.quad(density, 0, np.inf)[0] * unit**k

    mean = moment(1) / moment(0)
    variance = moment(2) / moment(0) - mean**2
    assert model.weight_mean_[0, 0] == pytest.approx(prior_mean + (mean - prior_mean) / 4)
    assert model.weight_variance_[0, 0] == pytest.approx(0.75 + variance / 16)
    assert model.log_evidence_ == pytest.approx(special.log_ndtr(prior_mean / 2))


def test_close_to_an_exact_posterior_with_uneven_priors_and_noise():
    x, y = np.array([0.5, -1.0, 1.5, 0.3, -0.2, 0.9]), np.array([0, 1, 0, 1, 1, 0])
    model = tight(prior_mean=[[0.5], [-0.2]], prior_variance=[[0.4], [0.1]], noise_variance=3)
    model.fit(x[:, None], y)
    w = np.stack(np.meshgrid(*[np.linspace(-5, 5, 401)] * 2)).reshape(2, -1)
    joint = stats.norm([[0.5], [-0.2]], np.sqrt([[0.4], [0.1]])).pdf(w).prod(axis=0)
    joint *= special.ndtr(np.outer(x * (1 - 2 * y), w[0] - w[1]) / np.sqrt(6)).prod(axis=0)
    mean = w @ joint / joint.sum()
    assert model.weight_mean_[:, 0] == pytest.approx(mean, abs=2e-3)
    assert model.weight_variance_[:, 0] == pytest.approx(
        w**2 @ joint / joint.sum() - mean**2, rel=0.01
    )
    assert model.log_evidence_ == pytest.approx(np.log(joint.sum() * 0.025**2), abs=5e-3)


@pytest.mark.parametrize("classes", [2, 3, 10, pytest.param(60, marks=pytest.mark.slow)])
@pytest.mark.parametrize("spread", [0, 1, 5])
def test_probabilities_match_adaptive_quadrature(classes, spread):
    rng = np.random.default_rng(0)
    sds = np.exp(rng.uniform(-spread, spread, (6, classes)))
    means = rng.normal(size=sds.shape) * sds * rng.choice([0, 0.3, 2], (6, 1))
    for mean, sd, ours in zip(means, sds, win_probabilities(means, sds**2), strict=True):

        def density(s, mean=mean, sd=sd):
            log_cdf = special.log_ndtr((s - mean) / sd)
            return np.exp(log_cdf.sum() - log_cdf - ((s - mean) / sd) ** 2 / 2) / sd

        knots = np.sort(np.concatenate([mean - 7 * sd, mean, mean + 7 * sd]))
        exact = integrate.quad_vec(density, knots[0], knots[-1], points=knots[1:-1], epsabs=1e-8)[0]
        assert ours == pytest.approx(exact / np.sqrt(2 * np.pi), abs=1e-5)


def test_drawn_weights_reproduce_the_predictions():
    X, y, X_test, _ = reference("toy3")
    model, size = tight().fit(X, y), 40_000
    scores = model.sample_weights(size, rng=0) @ X_test.toarray().T
    winners = (scores + np.random.default_rng(1).normal(size=scores.shape)).argmax(axis=1)
    shares = np.stack([(winners == c).mean(axis=0) for c in range(3)], axis=1)
    assert shares == pytest.approx(model.predict_proba(X_test), abs=4 * 0.5 / size**0.5)


def test_the_intercept_is_a_constant_feature():
    X, y, X_test, outputs = reference("iris")
    model = tight(fit_intercept=True).fit(X[:, :-1], y)
    assert model.intercept_mean_ == pytest.approx(np.array(outputs["batch"]["mean"])[:, -1])
    expected = tight().fit(X, y).predict_proba(X_test)
    assert model.predict_proba(X_test[:, :-1]) == pytest.approx(expected, abs=1e-7)


@pytest.mark.slow
@parametrize_with_checks([BayesPointMachine(), BayesPointMachineCV()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_pipelines_with_string_labels():
    texts, labels = (
        ["red ripe apple", "blue deep sea", "ripe pear", "deep lake"] * 5,
        ["fruit", "water"] * 10,
    )
    counts = [dict.fromkeys(text.split(), 1) for text in texts]
    for vectoriser, data in (CountVectorizer(), texts), (DictVectorizer(), counts):
        pipeline = make_pipeline(vectoriser, BayesPointMachine())
        assert cross_val_score(pipeline, data, labels).min() == 1
        copy = pickle.loads(pickle.dumps(pipeline.fit(data, labels)))
        assert copy.predict(data).tolist() == labels


def hard_inputs():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200, 1))
    sign = x[:, 0] > 0
    return {
        **{n: getattr(datasets, f"load_{n}")(return_X_y=True) for n in ("iris", "wine", "digits")},
        "separable": (x, sign),
        "huge scale": (1e12 * x, sign),
        "near duplicates": (x + 1e-9 * rng.normal(size=(200, 30)), sign),
        "sorted by class": (np.sort(x, axis=0), np.sort(sign)),
        "wildly wrong label": (np.vstack([x, [[1e4]]]), np.append(sign, False)),
    }


@pytest.mark.parametrize("name", hard_inputs())
def test_hard_input_converges_to_something_sensible(name):
    X, y = hard_inputs()[name]
    model = BayesPointMachine().fit(X, y)
    print(name, model.n_iter_, model.score(X, y))
    assert -np.inf < model.log_evidence_ < 0
    assert ((model.weight_variance_ > 0) & (model.weight_variance_ <= 1)).all()
    assert model.predict_proba(X).sum(axis=1) == pytest.approx(1)
    # A probit likelihood must obey the wrong label, at the price of all its confidence.
    assert model.score(X, y) > (0.45 if name == "wildly wrong label" else 0.95)


def test_messy_sparse_rows_give_the_clean_answer_and_stay_as_they_were():
    X, y, _, _ = reference("toy3")
    backwards = np.concatenate(
        [np.arange(a, b)[::-1] for a, b in zip(X.indptr, X.indptr[1:], strict=False)]
    )
    parts = X.data[backwards].repeat(2) / 2, X.indices[backwards].repeat(2), 2 * X.indptr
    messy = sparse.csr_array(tuple(part.copy() for part in parts), shape=X.shape)
    assert messy.indices.dtype == np.int64
    clean = tight().fit(X, y)
    for form in (
        messy,
        X.toarray(),
        X.toarray().tolist(),
        X.tocoo(),
        sparse.csc_matrix(X),
        X.todok(),
    ):
        assert_same(tight().fit(form, y), clean)
        assert clean.predict_proba(form) == pytest.approx(clean.predict_proba(X))
    assert all(map(np.array_equal, parts, (messy.data, messy.indices, messy.indptr)))


def test_unseen_features_classes_and_empty_rows():
    model = tight(prior_variance=2).partial_fit([[1, 0], [0, 0]], ["a", "a"], ["c", "a", "b"])
    assert model.weight_variance_[:, 1].tolist() == [2, 2, 2]
    assert model.predict_proba([[0, 0], [0, 5]]) == pytest.approx(1 / 3, abs=1e-6)
    assert model.predict([[1, 0]]) == ["a"]
    assert tight().fit([[0], [0]], [0, 1]).log_evidence_ == pytest.approx(np.log(0.25))


def test_one_class_chunks_reach_the_batch_answer_one_at_a_time():
    X, y, _, _ = reference("iris")
    alive = []

    class Chunks:
        def __iter__(self):
            return map(self.load, range(3))

        def load(self, label):
            assert all(chunk() is None for chunk in alive)
            rows = X[y == label].toarray()
            alive[:] = [weakref.ref(rows)]
            return rows, y[y == label]

    assert_same(tight().fit_chunks(Chunks(), [0, 1, 2]), tight().fit(X, y), atol=1e-6)


def test_chunks_that_cannot_be_read_again():
    chunks = halves(*reference("toy2")[:2])

    class Spent:
        items = iter(chunks)

        def __iter__(self):
            return self.items

    class Shuffled:
        def __iter__(self):
            chunks.reverse()
            return iter(chunks)

    with pytest.raises(TypeError, match="read only once"):
        tight().fit_chunks((chunk for chunk in chunks), [0, 1])
    for bad, message in (Spent(), "every pass"), (Shuffled(), "every pass"), ([], "got nothing"):
        with pytest.raises(ValueError, match=message):
            tight().fit_chunks(bad, [0, 1])


def out_of_range(form, index):
    X = sparse.csr_array(np.eye(2)).asformat(form)
    (X.coords[1] if form == "coo" else X.indices)[0] = index
    return X


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[np.nan, 1]], [0], "NaN"),
        ([[1e200, 1]], [0], "scale the features"),
        ([[1, 2, 3]], [0], "3 features"),
        ([[1, 2]], [0, 1], "inconsistent numbers"),
        (np.ma.array([[1, 2]], mask=[[0, 1]]), [0], "X has masked"),
        ([np.ma.array([1, 2], mask=[0, 1])], [0], "X has masked"),
        ([[1, 2]], np.ma.array([0], mask=[1]), "y has masked"),
        ([[1, 2]], [], "inconsistent numbers|0 sample"),
        ([[1, 2]], [7], "not in classes"),
        ([[1, 2]], ["0"], "not in classes"),
        *[
            (out_of_range(f, i), [0, 1], "out of range")
            for f in ("csr", "csc", "coo")
            for i in (-1, 9**9)
        ],
    ],
)
def test_a_failed_partial_fit_names_the_cause_and_changes_nothing(X, y, message):
    model = BayesPointMachine().fit(np.eye(2), [0, 1])
    before = pickle.dumps(model)
    with pytest.raises(ValueError, match=message):
        model.partial_fit(X, y)
    assert pickle.dumps(model) == before
    fresh = BayesPointMachine()
    with pytest.raises(ValueError, match=message):
        fresh.fit_chunks([(np.eye(2), [0, 1]), (X, y)], [0, 1])
    assert vars(fresh) == vars(BayesPointMachine())


@pytest.mark.parametrize(
    "options",
    [
        {"prior_variance": 0},
        {"prior_variance": [1, 2, 3]},
        {"prior_mean": np.nan},
        {"prior_mean": "0"},
        {"prior_mean": np.ma.array([1, 2], mask=[0, 1])},
        {"noise_variance": 0},
        {"max_iter": 0},
        {"tol": -1},
    ],
    ids=str,
)
def test_bad_settings_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        BayesPointMachine(**options).fit(np.eye(2), [0, 1])


def test_fit_refuses_one_class():
    with pytest.raises(ValueError, match="one class"):
        BayesPointMachine().fit(np.eye(2), [1, 1])


def test_stopping_early_warns_and_verbose_reports_each_sweep(capsys):
    X, y, _, _ = reference("iris")
    with pytest.warns(ConvergenceWarning, match="Raise max_iter"):
        BayesPointMachine(max_iter=3, verbose=True).fit(X, y)
    assert capsys.readouterr().out.count("iteration") == 3
    with pytest.warns(ConvergenceWarning):
        BayesPointMachine(max_iter=3).fit_chunks(halves(X, y), [0, 1, 2])


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_the_textbook_equals_infernet(name):
    X, y, _, outputs = reference(name)
    mean, variance = expectation_propagation(X.toarray(), y)
    assert mean == pytest.approx(np.array(outputs["batch"]["mean"]), abs=1e-8)
    assert variance == pytest.approx(np.array(outputs["batch"]["variance"]), abs=1e-8)


def test_the_textbook_takes_a_prior_a_noise_and_any_labels():
    X, y, _, _ = reference("toy3")
    names = np.array(["a", "b", "c"])[y]
    mean, variance = expectation_propagation(X.toarray(), names, prior=0.5, noise=3, sweeps=30)
    model = tight(prior_variance=0.5, noise_variance=3).fit(X, y)
    assert mean == pytest.approx(model.weight_mean_, abs=1e-7)
    assert variance == pytest.approx(model.weight_variance_, abs=1e-7)
    with pytest.raises(ValueError, match="y must label each"):
        expectation_propagation(X.toarray(), y[1:])


def offset_irises():
    X, y = datasets.load_iris(return_X_y=True)
    times = 1.7e9 + np.random.default_rng(0).uniform(0, 1e4, (150, 2))
    return {
        "plus 1e5": (X + 1e5, y),
        "plus 1e9": (X + 1e9, y),
        "timestamps": (np.c_[X, times[:, 0]], y),
        "nanoseconds": (np.c_[X, 1e9 * times[:, 0]], y),
        "start and end times": (np.c_[X, times], y),
    }


def fixed_point_error(model, X, y):
    """How far two classes' means are from EP's equation, mean = Σ x × the item's pull.

    Each item's cavity is recovered from the posterior alone. The error is taken in coordinates
    in which the columns are orthonormal, so that no direction hides behind an offset.
    """
    X = np.c_[X, np.ones(len(y))] * (2 * y - 1)[:, None]
    mean = np.append(model.weight_mean_[1], model.intercept_mean_[1])
    variance = np.append(model.weight_variance_[1], model.intercept_variance_[1])
    pull, curvature = np.zeros((2, len(y)))
    for _ in range(300):
        cavity = 2 * variance / (1 + np.sqrt(1 - 4 * variance * X**2 * curvature[:, None]))
        doubt = (X**2 * cavity).sum(axis=1)
        spread = np.sqrt(2 * doubt + 2)
        z = 2 * (X @ mean - doubt * pull) / spread
        v = np.exp(stats.norm.logpdf(z) - special.log_ndtr(z))
        pull, curvature = v / spread, v * (v + z) / spread**2
    Q, _ = np.linalg.qr(np.vstack([X, np.eye(X.shape[1])]))
    return np.linalg.norm(Q.T @ np.append(pull, -mean))


@pytest.mark.parametrize("name", offset_irises())
def test_offset_columns_reach_the_fixed_point(name):
    X, y = offset_irises()[name]
    X, y = X[y > 0], y[y > 0] - 1
    assert fixed_point_error(BayesPointMachine().fit(X, y), X, y) < 1e-3


def test_the_evidence_survives_an_offset():
    # Once an offset dwarfs the data, raising it only rescales one direction of the weights. Each
    # factor of ten then costs the same, as long as rounding has not taken over.
    X, y = datasets.load_iris(return_X_y=True)
    low, middle, high = (BayesPointMachine().fit(X + at, y).log_evidence_ for at in (1e5, 1e7, 1e9))
    assert low - middle == pytest.approx(middle - high, abs=0.01)


@pytest.mark.parametrize("offset", [1e12, 1e15])
def test_offsets_beyond_floating_point_warn(offset):
    X, y = datasets.load_iris(return_X_y=True)
    with pytest.warns(ConvergenceWarning, match="Centre and scale"):
        BayesPointMachine().fit(X + offset, y)


@pytest.mark.parametrize("name", offset_irises())
def test_chunks_of_offset_columns_converge_or_warn(name):
    X, y = offset_irises()[name]
    chunks = [(X[k::2], y[k::2]) for k in range(2)]
    if name in ("timestamps", "nanoseconds"):
        shared = BayesPointMachine().fit_chunks(chunks, [0, 1, 2])
        assert shared.coef_ == pytest.approx(BayesPointMachine().fit(X, y).coef_, abs=0.01)
    else:
        with pytest.warns(ConvergenceWarning, match="Centre and scale"):
            BayesPointMachine().fit_chunks(chunks, [0, 1, 2])


def test_text_converges_in_few_sweeps_and_to_within_tol():
    Z, _, speaker, _ = load_speeches()
    model, exact = BayesPointMachine().fit(Z, speaker), BayesPointMachine(tol=1e-9).fit(Z, speaker)
    assert model.n_iter_ <= 15
    assert (abs(model.weight_mean_ - exact.weight_mean_) < 1e-3 * exact.weight_variance_**0.5).all()


def test_plain_sweeps_take_over_when_newton_steps_fail(monkeypatch):
    X, y, _, outputs = reference("toy3")
    monkeypatch.setattr(
        "ibp_lecture.bpm.training._State.move_towards", lambda state, *_: state.posterior.fill(0)
    )
    model = tight().fit(X, y)
    assert model.weight_mean_ == pytest.approx(np.array(outputs["batch"]["mean"]), abs=1e-6)
    assert model.log_evidence_ == pytest.approx(outputs["batch"]["log_evidence"], abs=1e-6)


def test_empty_chunks_are_skipped():
    X, y, _, _ = reference("toy2")
    first, second = halves(X, y)
    chunks = [([], []), first, (X[:0], y[:0]), second, (np.empty((0, X.shape[1])), [])]
    assert_same(tight().fit_chunks(chunks, [0, 1]), tight().fit(X, y))
    assert_same(tight().fit(X, y).partial_fit(X[:0], y[:0]), tight().fit(X, y))
    with pytest.raises(ValueError, match="with some rows"):
        tight().fit_chunks([(X[:0], y[:0])], [0, 1])


@pytest.mark.parametrize("kind", [BayesPointMachine, BayesPointMachineCV])
def test_masked_values_are_never_read(kind):
    X, y = np.ma.array(np.eye(4)), [0, 1, 0, 1]
    model = kind().fit(X, y)  # nothing is masked yet
    X[0, 0] = np.ma.masked
    for call in model.predict, model.decision_function, lambda X: model.fit(X, y):
        with pytest.raises(ValueError, match="X has masked"):
            call(X)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("classes", [2, 8])
@pytest.mark.parametrize(
    ("rows", "features", "ones"),
    [(500, 100, 100), (5000, 10, 1), (20, 20_000, 1000), (8, 10**5, 2)],
)
def test_the_stated_memory_is_a_close_bound(rows, features, ones, classes):
    parts = np.ones(rows * ones), np.arange(rows * ones) % features, ones * np.arange(rows + 1)
    X, y = sparse.csr_array(parts, shape=(rows, features)), np.arange(rows) % classes
    for model in BayesPointMachine(max_iter=3), BayesPointMachineCV(max_iter=3, noise_ratios=1):
        model.fit(np.eye(2), [0, 1])  # compiling takes memory too
        tracemalloc.start()
        model.fit(X, y)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert 0.4 < peak / training_bytes(X, classes) <= 1


def test_a_fit_past_the_memory_limit_is_refused():
    X = sparse.csr_array((np.ones(8), np.arange(8), np.arange(9)), shape=(8, 10**8))
    with pytest.raises(ValueError, match="takes up to 68 GB, and the limit is 32 GB"):
        BayesPointMachine().fit(X, np.arange(8))


@pytest.mark.parametrize("gap", [3, 8, 15, 60, 1000])
def test_log_probabilities_far_in_the_tail(gap):
    mean, sd = np.array([-gap, 0, -0.5, -3.0]), np.array([1, 0.7, 1.2, 1])
    s = np.linspace(-gap - 10, 10, 200_001)[:, None]
    log_density = stats.norm.logpdf(s[:, 0], mean[0], sd[0])
    log_density += special.log_ndtr((s - mean[1:]) / sd[1:]).sum(axis=1)
    exact = special.logsumexp(log_density) + np.log(s[1, 0] - s[0, 0])
    assert log_win_probabilities(mean[None], sd[None] ** 2)[0, 0] == pytest.approx(exact, abs=0.01)


@pytest.mark.parametrize("kind", [BayesPointMachine, BayesPointMachineCV])
@pytest.mark.parametrize("classes", [2, 3])
def test_the_usual_methods_agree_with_predict(kind, classes):
    X, y = datasets.load_wine(return_X_y=True)
    X, y = scale(X)[y < classes], y[y < classes]
    model, new = kind().fit(X, y), np.random.default_rng(0).normal(size=(2000, 13))
    best, decision = model.predict(new), model.decision_function(new)
    linear = new @ model.coef_.T + model.intercept_
    assert model.coef_.shape == LogisticRegression().fit(X, y).coef_.shape
    assert np.exp(model.predict_log_proba(new)) == pytest.approx(model.predict_proba(new), abs=1e-7)
    if classes == 2:
        assert ((decision > 0) == best).all()
        assert ((linear[:, 0] > 0) == best).all()
        assert special.expit(decision) == pytest.approx(model.predict_proba(new)[:, 1])
    else:
        assert (decision.argmax(axis=1) == best).all()
        chance_of_linear = model.predict_proba(new)[np.arange(2000), linear.argmax(axis=1)]
        assert (model.predict_proba(new).max(axis=1) - chance_of_linear).max() < 0.03
    assert 0 < SelectFromModel(model, prefit=True).get_support().sum() < 13


@pytest.mark.slow
def test_cavities_stand_in_for_refitting_without_the_item():
    X, y, _, _ = reference("sparse4")
    tuned = BayesPointMachineCV(exponents=0.5, noise_ratios=0.3).fit(X, y)
    plain = BayesPointMachine(
        prior_variance=tuned.prior_variance_, noise_variance=tuned.noise_variance_
    )
    assert_same(plain.fit(X, y), tuned)

    chances = []
    for i in range(len(y)):
        plain.fit(X[np.arange(len(y)) != i], np.delete(y, i))
        x = X[[i]].toarray()
        variance = x**2 @ plain.weight_variance_.T + plain.intercept_variance_
        variance = tuned.variance_factor_ * (variance + plain.noise_variance)
        chances.append(win_probabilities(x @ plain.coef_.T + plain.intercept_, variance)[0])
    # Independent weights overstate an item's influence, so the cavities err on the safe side.
    refitted, trained_on = log_loss(y, chances), log_loss(y, tuned.predict_proba(X))
    assert 0 < tuned.cv_results_["log_loss"].min() - refitted < (refitted - trained_on) / 2


def test_cavities_know_nothing_of_an_item_whose_features_are_its_own():
    tuned = BayesPointMachineCV(fit_intercept=False).fit(np.eye(12), np.arange(12) % 3)
    assert tuned.cv_results_["log_loss"] == pytest.approx(np.log(3), abs=1e-6)


@pytest.mark.slow
def test_the_tuned_machine_beats_logistic_regression_on_the_speeches():
    Z, _, speaker, speech = load_speeches()
    folds = PredefinedSplit(np.unique(speech, return_inverse=True)[1] % 4)

    def loss(model):
        chances = cross_val_predict(model, 1.0 * Z, speaker, cv=folds, method="predict_proba")
        return log_loss(speaker, chances)

    # The best C lies hereabouts, in hindsight; LogisticRegressionCV can only hope to find it.
    best = min(loss(LogisticRegression(C=C, max_iter=1000)) for C in (1, 3))
    assert loss(BayesPointMachineCV()) < 0.9 * best


def test_tuning_ignores_the_unit_of_a_column():
    X, y = datasets.load_iris(return_X_y=True)
    X, units = scale(X), np.array([1e-6, 1, 1e3, 1e9])
    expected = BayesPointMachineCV().fit(X, y).predict_proba(X)
    rescaled = BayesPointMachineCV().fit(X * units, y).predict_proba(X * units)
    assert rescaled == pytest.approx(expected, abs=1e-5)


def test_tuning_on_useless_features_learns_the_share_of_each_class():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(600, 30)), rng.random(600) < 0.1
    chances = BayesPointMachineCV().fit(X[:300], y[:300]).predict_proba(X[300:])
    assert log_loss(y[300:], chances) < 1.15 * stats.bernoulli(y[300:].mean()).entropy()


@pytest.mark.parametrize("X", [np.eye(2), np.zeros((2, 3))], ids=["one each", "no features"])
def test_tuning_on_two_items_claims_little(X):
    assert BayesPointMachineCV().fit(X, [0, 1]).predict_proba(X).max() < 0.95


@pytest.mark.parametrize(
    "options",
    [{"exponents": []}, {"exponents": "1"}, {"noise_ratios": [0]}, {"noise_ratios": [[1]]}],
    ids=str,
)
def test_bad_grids_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        BayesPointMachineCV(**options).fit(np.eye(2), [0, 1])
