"""Run expectation propagation to its fixed point, on one batch or over chunks.

Priors and posteriors have shape (features, 2, classes): precision, and precision × mean.
"""

import zlib
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ibp_lecture.bpm.sweep import sweep

Batch = tuple[csr_array, np.ndarray]  # rows, and labels counted from 0

_CHUNKS_CHANGED = "chunks must yield the same (X, y) pairs, in the same order, on every pass"


class Settings(NamedTuple):
    noise_variance: float
    max_iter: int
    tol: float
    verbose: bool = False


class Result(NamedTuple):
    posterior: np.ndarray
    log_evidence: float
    sweeps: int
    change: float  # in the last sweep; it converged if this is below tol


def train(batch: Batch, prior: np.ndarray, settings: Settings) -> Result:
    """Batch EP. Only the features that occur take part; the others keep their prior."""
    features = _occurring(batch[0])
    result = _train_on(features, batch, prior[features], settings)
    posterior = prior.copy()
    posterior[features] = result.posterior
    return result._replace(posterior=posterior)


def train_shared(
    read_chunks: Callable[[], Iterable[Batch]], prior: np.ndarray, settings: Settings
) -> Result:
    """EP one level up: each chunk keeps one message, refitted against all the other chunks'."""
    posterior = prior.copy()
    checksums: list[int] = []
    messages: list[np.ndarray] = []
    log_scale, settled = 0.0, True

    def visit_chunks(nudge: np.ndarray, last_change: float) -> None:
        nonlocal log_scale, settled
        first_pass, k, log_scale, settled = not checksums, 0, 0.0, True
        # A chunk's own error must stay well below the change that a pass is judged by.
        inner = settings._replace(tol=min(last_change, 1) / 100, verbose=False)
        for batch in read_chunks():
            features = _occurring(batch[0])
            if first_pass:
                checksums.append(_checksum(batch))
                messages.append(np.zeros_like(prior[features]))
            elif checksums[k : k + 1] != [_checksum(batch)]:
                raise ValueError(f"{_CHUNKS_CHANGED}, but chunk {k} changed")
            messages[k][:, 1] += messages[k][:, 0] * nudge[features]
            cavity = posterior[features] - messages[k]
            result = _train_on(features, batch, cavity, inner)
            posterior[features], messages[k] = result.posterior, result.posterior - cavity
            log_scale += result.log_evidence - _log_normaliser_ratio(result.posterior, cavity)
            settled &= result.change < settings.tol
            k += 1
            del batch  # before the next one is read
        if k < len(checksums):
            raise ValueError(f"{_CHUNKS_CHANGED}, but gave {len(checksums)} and then {k}")

    passes, change = _iterate(visit_chunks, prior, posterior, settings)
    log_evidence = log_scale + _log_normaliser_ratio(posterior, prior)
    return Result(posterior, log_evidence, passes, change if settled else max(change, settings.tol))


def _train_on(features: np.ndarray, batch: Batch, prior: np.ndarray, settings: Settings) -> Result:
    # Sorted or grouped rows make EP circle its fixed point. A fixed shuffle stops that.
    order = np.random.default_rng(0).permutation(len(batch[1]))
    X, labels, classes = batch[0][order], batch[1][order], prior.shape[2]
    # The same types on every call, so that the sweep compiles once.
    position = np.zeros(X.shape[1], np.int32)
    position[features] = np.arange(features.size)
    indptr, indices = X.indptr.astype(np.int64), position[X.indices]
    posterior = prior.copy()
    messages, duels = np.zeros((X.nnz, 2, classes)), np.zeros((len(labels), 2, classes))
    cavity = np.empty((2, np.diff(indptr).max(initial=0) * classes))
    state = indptr, indices, X.data, labels, settings.noise_variance, posterior, messages, duels

    sweeps, change = _iterate(
        lambda nudge, _: sweep(*state, nudge, cavity, False), prior, posterior, settings
    )
    log_scale = sweep(*state, np.zeros((len(prior), classes)), cavity, True)
    return Result(posterior, log_scale + _log_normaliser_ratio(posterior, prior), sweeps, change)


def _iterate(
    update: Callable[[np.ndarray, float], object],
    prior: np.ndarray,
    posterior: np.ndarray,
    settings: Settings,
) -> tuple[int, float]:
    """Repeat `update` until the posterior stops moving. Return the count and the last change.

    Plain EP creeps along directions that the data say little about. So between updates the
    means of all messages get a nudge, which is zero at the fixed point and cannot move it.
    """
    nudge, change = np.zeros(posterior[:, 0].shape), np.inf
    momentum = _Momentum(posterior[:, 1] / posterior[:, 0])
    for done in range(1, settings.max_iter + 1):
        posterior[:, 1] += (posterior[:, 0] - prior[:, 0]) * nudge
        old_precision, old_mean = posterior[:, 0].copy(), posterior[:, 1] / posterior[:, 0]
        update(nudge, change)
        precision = posterior[:, 0]
        if not (np.isfinite(posterior).all() and (precision > 0).all()):
            raise ValueError("the fit overflowed: bring X, the prior and the noise nearer to 1")

        mean = posterior[:, 1] / precision
        moved = np.abs(mean - old_mean) * np.sqrt(precision)
        change = float(np.maximum(moved, np.abs(1 - old_precision / precision)).max(initial=0))
        if settings.verbose:
            print(f"iteration {done}: change {change:.2g}, tol {settings.tol:g}", flush=True)
        if change < settings.tol:
            break

        # Adding one number to all of a feature's weights changes no prediction, so at the
        # fixed point the prior's pulls on them cancel. Go there at once.
        pulls = (prior[:, 1] - prior[:, 0] * mean).sum(axis=1, keepdims=True)
        centred = mean + pulls / prior[:, 0].sum(axis=1, keepdims=True)
        nudge = centred - mean + momentum.push(centred, precision * (centred - old_mean), change)
    return done, change


class _Momentum:
    """Nesterov's momentum, restarted when it overshoots (O'Donoghue and Candès 2015)."""

    def __init__(self, start: np.ndarray) -> None:
        self._last = start
        self._run, self._longest_run, self._least_change = 0.0, np.inf, np.inf

    def push(self, mean: np.ndarray, force: np.ndarray, change: float) -> np.ndarray:
        velocity, self._last = mean - self._last, mean
        self._run = min(self._run + 1, self._longest_run)
        if self._run > 5 and change > 3 * self._least_change:
            self._longest_run, self._run = self._run // 2, 0  # in the end this is plain EP
        elif (force * velocity).sum() <= 0:
            self._run = 0
        self._least_change = min(change, self._least_change) if self._run else change
        return max(self._run - 2, 0) / (self._run + 3) * velocity


def _log_normaliser_ratio(posterior: np.ndarray, prior: np.ndarray) -> float:
    top, bottom = (g[:, 1] ** 2 / g[:, 0] - np.log(g[:, 0]) for g in (posterior, prior))
    return float((top - bottom).sum() / 2)


def _occurring(X: csr_array) -> np.ndarray:
    return np.flatnonzero(np.bincount(X.indices))


def _checksum(batch: Batch) -> int:
    X, labels = batch
    return hash(tuple(zlib.crc32(part.data) for part in (X.indptr, X.indices, X.data, labels)))
