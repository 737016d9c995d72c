"""The Bayes point machine against Infer.NET, exact posteriors and quadrature."""

import json
import pickle
import weakref
from pathlib import Path

import numpy as np
import pytest
from scipy import integrate, sparse, special, stats
from sklearn import datasets
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from ibp_lecture.bpm import BayesPointMachine
from ibp_lecture.bpm.prediction import win_probabilities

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
    scale = 1 / max(1, -prior_mean)

    def moment(k):
        density = lambda u: u**k * np.exp(u * scale * (prior_mean / 4 - u * scale / 8))  # noqa: E731
        return integrate.quad(density, 0, np.inf)[0] * scale**k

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


@pytest.mark.parametrize("classes", [2, 3, 10, 60])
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


@parametrize_with_checks([BayesPointMachine()])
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
