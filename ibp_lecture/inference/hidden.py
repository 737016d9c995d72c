"""Markov chain Monte Carlo for a Z that is hidden behind real-valued data."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from threadpoolctl import ThreadpoolController

from ibp_lecture import inputs
from ibp_lecture.inference import warm_up as search
from ibp_lecture.inference.model import Model, State
from ibp_lecture.parameters import MAX_COUNT, Parameter, Rng, count, make_rng, positive

_ALPHA = Parameter("alpha", float, "a number from 0 to 100", lambda x: 0 <= x <= 100)
_SCALE_RANGE = 1000  # rank-one updates lose their accuracy when sigma_a / sigma_x is huge
_THREADS = ThreadpoolController()


class Snapshot(NamedTuple):
    Z: np.ndarray  # objects by features
    A: np.ndarray  # features by dimensions: the posterior mean given Z


@dataclass(frozen=True, repr=False)
class Chain:
    """`states` and the traces have one entry per sweep; `warm_up` has the states before them."""

    states: list[Snapshot]
    warm_up: list[Snapshot]
    n_features: np.ndarray
    log_joint: np.ndarray
    alpha: np.ndarray
    sigma_x: np.ndarray
    sigma_a: np.ndarray

    @property
    def Z(self) -> np.ndarray:
        return self.states[-1].Z

    @property
    def A(self) -> np.ndarray:
        return self.states[-1].A

    def __repr__(self) -> str:
        return f"<Chain of {len(self.states)} sweeps, ending with {len(self.A)} features>"


def infer_features(
    X: Any,
    *,
    sweeps: int = 200,
    alpha: float | None = None,
    sigma_x: float | None = None,
    sigma_a: float | None = None,
    rng: Rng = None,
    callback: Callable[[int, int], object] | None = None,
    warm_up: bool = True,
) -> Chain:
    """Sample Z in X = Z A + noise, where Z is IBP(alpha), by collapsed Gibbs sampling.

    X has one row per object. A is N(0, sigma_a²) and the noise N(0, sigma_x²). A parameter
    that is given is held fixed; the others are sampled. `callback(done, sweeps)` is called
    after each sweep, and with done = 0 during the warm-up. Without the warm-up this is plain
    Gibbs sampling from an empty Z, which often sticks in a local mode.
    """
    X, rng = _checked(X), make_rng(rng)
    sweeps = count("sweeps", least=1, most=min(10**6, 10**9 // sum(X.shape))).check(sweeps)
    largest = np.abs(X).max()
    scale = largest * np.sqrt(np.mean((X / largest) ** 2)) if largest else sigma_x or sigma_a or 1
    model = Model(
        np.ascontiguousarray(X / positive("sigma_x or sigma_a").check(scale)),
        None if alpha is None else _ALPHA.check(alpha),
        _relative("sigma_x", sigma_x, scale),
        _relative("sigma_a", sigma_a, scale),
    )
    report = callback or (lambda done, total: None)

    def snapshot(state: State) -> Snapshot:
        return Snapshot(state.Z, scale * model.posterior_of_a(state)[1])

    before, states, traces = [], [], []
    with _THREADS.limit(limits=1):  # the matrices are small, and more threads only wait
        for state in search.warm_up(model, rng) if warm_up else [model.start()]:
            before.append(snapshot(state))
            report(0, sweeps)
        for done in range(1, sweeps + 1):
            state = model.step(state, rng)
            states.append(snapshot(state))
            traces.append([model.log_joint(state), state.alpha, state.sigma_x, state.sigma_a])
            report(done, sweeps)

    log_joint, alphas, sigmas_x, sigmas_a = np.transpose(traces)
    log_joint -= (X.size + 2 * (sigma_x is None) + 2 * (sigma_a is None)) * np.log(scale)
    n_features = np.array([len(state.A) for state in states])
    return Chain(states, before, n_features, log_joint, alphas, scale * sigmas_x, scale * sigmas_a)


def _checked(X: Any) -> np.ndarray:
    if not sparse.issparse(X):
        X = inputs.as_numbers(X, "X")
    if not 0 < np.prod(X.shape, dtype=float) <= MAX_COUNT:
        raise ValueError(f"X must have from 1 to {MAX_COUNT:,} cells, got shape {X.shape}")
    if sparse.issparse(X):
        X = inputs.as_numbers(inputs.checked_sparse(X, "X").toarray(), "X")
    return np.ascontiguousarray(X, dtype=float)


def _relative(name: str, value: float | None, scale: float) -> float | None:
    if value is None:
        return None
    low, high = scale / _SCALE_RANGE, scale * _SCALE_RANGE
    allowed = f"a number from {low:.3g} to {high:.3g}, given X's scale"
    return Parameter(name, float, allowed, lambda x: low <= x <= high).check(value) / scale
