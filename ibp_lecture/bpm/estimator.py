"""The Bayes point machine as a scikit-learn classifier."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.multiclass import check_classification_targets, unique_labels
from sklearn.utils.validation import check_is_fitted, validate_data

from ibp_lecture.bpm import training
from ibp_lecture.bpm.prediction import win_probabilities
from ibp_lecture.inputs import checked_sparse
from ibp_lecture.parameters import Parameter, Rng, count, make_rng, positive

_TOL = Parameter("tol", float, "a finite number >= 0", lambda x: x >= 0)
_MAX_VALUE = 1e50  # so that squares, and their products with variances, stay finite
_MAX_MESSAGES = 10**9  # 16 GB


class BayesPointMachine(ClassifierMixin, BaseEstimator):
    """A multi-class linear classifier with a Gaussian posterior on every weight.

    Class c scores an item x as w[c] · x plus Gaussian noise, and the label is the class with
    the highest score. Expectation propagation finds a factorised posterior, at a cost in
    proportion to non-zeros × classes. The model is Infer.NET's sparse multi-class Bayes point
    machine; the idea is due to Herbrich, Graepel and Campbell (2001).

    Parameters
    ----------
    prior_mean, prior_variance : numbers, or arrays that broadcast to (classes, features).
    noise_variance : of each class's score.
    fit_intercept : add to each score a constant with a N(0, 1) prior.
    max_iter : the most sweeps over the items; in `fit_chunks`, also the most passes.
    tol : stop when a sweep moves no mean by this many standard deviations, and no variance
        by this share of itself.
    verbose : print a line after each sweep or pass.

    Attributes
    ----------
    weight_mean_, weight_variance_ : shape (classes, features), for two classes too.
    intercept_mean_, intercept_variance_ : shape (classes,); zero without an intercept.
    log_evidence_ : EP's estimate of log p(all labels so far | their rows).
    n_iter_ : sweeps in the last call, or passes for `fit_chunks`.
    """

    def __init__(
        self,
        *,
        prior_mean: ArrayLike = 0,
        prior_variance: ArrayLike = 1,
        noise_variance: float = 1,
        fit_intercept: bool = True,
        max_iter: int = 1000,
        tol: float = 1e-3,
        verbose: bool = False,
    ) -> None:
        self.prior_mean = prior_mean
        self.prior_variance = prior_variance
        self.noise_variance = noise_variance
        self.fit_intercept = fit_intercept
        self.max_iter = max_iter
        self.tol = tol
        self.verbose = verbose

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Batch training: start from the prior, and sweep over all the items."""
        with self._unchanged_on_failure():
            batch = self._batch(X, y, reset=True)
            self._keep(training.train(batch, self._prior(), self._settings()))
        return self

    def partial_fit(self, X: Any, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Incremental training: the posterior so far is the prior. Give `classes` at first."""
        fitted = hasattr(self, "weight_mean_")
        if not fitted and classes is None:
            raise ValueError("classes must be passed on the first call to partial_fit")
        if fitted and classes is not None and set(unique_labels(classes)) != set(self.classes_):
            raise ValueError(
                f"classes={classes!r} differs from the earlier {self.classes_.tolist()}"
            )
        with self._unchanged_on_failure():
            batch = self._batch(X, y, reset=not fitted, classes=classes)
            prior = self._posterior() if fitted else self._prior()
            result = training.train(batch, prior, self._settings())
            self._keep(result, self.log_evidence_ if fitted else 0)
        return self

    def fit_chunks(self, chunks: Iterable[tuple[Any, ArrayLike]], classes: ArrayLike) -> Self:
        """Shared-variable training: the batch answer, with one chunk in memory at a time.

        `chunks` is read many times, and must yield the same `(X, y)` pairs each time.
        """
        if isinstance(chunks, Iterator):
            raise TypeError(
                "chunks is read many times, but a generator or iterator can be read only once: "
                "pass a list, or an object whose __iter__ starts afresh"
            )

        def read(chunk: Any) -> training.Batch:
            return self._batch(*_pair(chunk), reset=False)

        with self._unchanged_on_failure():
            self._batch(*_pair(next(iter(chunks), None)), reset=True, classes=classes)
            prior, settings = self._prior(), self._settings()
            self._keep(training.train_shared(lambda: map(read, chunks), prior, settings))
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's chance of the highest score, over the noise and the weights' posterior."""
        check_is_fitted(self)
        X = _rows(validate_data(self, _safe(X), reset=False, accept_sparse="csr"))
        mean = X @ self.weight_mean_.T + self.intercept_mean_
        variance = X.power(2) @ self.weight_variance_.T + self.intercept_variance_
        return win_probabilities(mean, variance + self._settings().noise_variance)

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def sample_weights(self, size: int, rng: Rng = None) -> np.ndarray:
        """Draws from the posterior, of shape (size, classes, features); no intercepts."""
        check_is_fitted(self)
        shape = count("size").check(size), *self.weight_mean_.shape
        sd = np.sqrt(self.weight_variance_)
        return make_rng(rng).normal(self.weight_mean_, sd, shape)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    @contextmanager
    def _unchanged_on_failure(self) -> Iterator[None]:
        before = vars(self).copy()
        try:
            yield
        except BaseException:
            self.__dict__ = before
            raise

    def _settings(self) -> training.Settings:
        return training.Settings(
            positive("noise_variance").check(self.noise_variance),
            count("max_iter", least=1).check(self.max_iter),
            _TOL.check(self.tol),
            self.verbose,
        )

    def _batch(self, X: Any, y: Any, reset: bool, classes: Any = None) -> training.Batch:
        X, y = validate_data(self, _safe(X), y, reset=reset, accept_sparse="csr")
        if reset:
            if classes is None:
                check_classification_targets(y)
            self.classes_ = unique_labels(y if classes is None else classes)
            if len(self.classes_) < 2:
                raise ValueError(f"two classes are needed, got one class: {self.classes_.tolist()}")

        position = {label: c for c, label in enumerate(self.classes_.tolist())}
        if strangers := set(y.tolist()) - position.keys():
            raise ValueError(f"y has labels {strangers} that are not in classes {list(position)}")
        X = _rows(X)
        if max(X.nnz + X.shape[0], X.shape[1]) * len(position) > _MAX_MESSAGES:
            raise ValueError(
                f"non-zeros × classes and features × classes must be at most {_MAX_MESSAGES:,}: "
                "use fit_chunks, or fewer features"
            )
        if self.fit_intercept:
            X = sparse.hstack([X, sparse.csr_array(np.ones((len(y), 1)))], format="csr")
        return X, np.array([position[label] for label in y.tolist()])

    def _prior(self) -> np.ndarray:
        shape = len(self.classes_), self.n_features_in_
        mean = _broadcast("prior_mean", self.prior_mean, shape, -_MAX_VALUE)
        variance = _broadcast("prior_variance", self.prior_variance, shape, 1 / _MAX_VALUE)
        return _gaussians(mean, variance, np.zeros(shape[0]), np.ones(shape[0]))

    def _posterior(self) -> np.ndarray:
        if self.fit_intercept != self.intercept_variance_.any():
            raise ValueError("fit_intercept has changed since the last fit: call fit again")
        variance = self.intercept_variance_ if self.fit_intercept else np.ones(len(self.classes_))
        return _gaussians(self.weight_mean_, self.weight_variance_, self.intercept_mean_, variance)

    def _keep(self, result: training.Result, log_evidence_so_far: float = 0) -> None:
        if not result.change < self.tol:
            warnings.warn(
                f"EP did not converge in max_iter={self.max_iter} iterations (last change "
                f"{result.change:.2g}, tol={self.tol:g}). Raise max_iter or tol, or scale the "
                "features, for example with StandardScaler or MaxAbsScaler.",
                ConvergenceWarning,
                stacklevel=3,
            )
        variance = 1 / result.posterior[:, 0]
        mean = variance * result.posterior[:, 1]
        self.weight_mean_, self.weight_variance_ = mean[:-1].T, variance[:-1].T
        self.intercept_mean_ = mean[-1]
        self.intercept_variance_ = variance[-1] * bool(self.fit_intercept)
        self.log_evidence_ = log_evidence_so_far + result.log_evidence
        self.n_iter_ = result.sweeps


def _gaussians(
    mean: np.ndarray, variance: np.ndarray, intercept_mean: np.ndarray, intercept_var: np.ndarray
) -> np.ndarray:
    """In the layout of `training`, with the intercept as one more feature, used or not."""
    mean, variance = np.vstack([mean.T, intercept_mean]), np.vstack([variance.T, intercept_var])
    return np.ascontiguousarray(np.stack([1 / variance, mean / variance], axis=1))


def _broadcast(name: str, value: Any, shape: tuple[int, int], least: float) -> np.ndarray:
    array = np.asarray(value)
    if (
        array.dtype.kind not in "iuf"
        or not (array.astype(float).clip(least, _MAX_VALUE) == array).all()
    ):
        raise ValueError(
            f"{name} must hold numbers from {least:g} to {_MAX_VALUE:g}, got {value!r}"
        )
    try:
        return np.broadcast_to(array, shape)
    except ValueError:
        raise ValueError(
            f"{name} has shape {array.shape}, which does not broadcast to "
            f"(classes, features) = {shape}"
        ) from None


def _safe(X: Any) -> Any:
    return checked_sparse(X, "X") if sparse.issparse(X) else X


def _rows(X: Any) -> sparse.csr_array:
    """A copy of X in which no row repeats an index or stores a zero."""
    X = sparse.csr_array(X.astype(float))
    X.sum_duplicates()
    X.eliminate_zeros()
    if not (largest := np.abs(X.data).max(initial=0)) <= _MAX_VALUE:
        raise ValueError(
            f"X holds {largest:g}, and the limit is {_MAX_VALUE:g}: scale the features"
        )
    return X


def _pair(chunk: Any) -> tuple[Any, Any]:
    if not isinstance(chunk, tuple | list) or len(chunk) != 2:
        got = "nothing" if chunk is None else type(chunk).__name__
        raise ValueError(f"chunks must yield (X, y) pairs, got {got}")
    return chunk[0], chunk[1]
