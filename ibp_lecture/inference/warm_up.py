"""A greedy search for a good place to start the chain.

Gibbs sampling changes one cell at a time, and cannot leave a state in which, say, two columns
describe one feature. Here whole columns change, and a change stays if the log joint rose. That
does not preserve the posterior, so it ends before the recorded sweeps begin.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from ibp_lecture.inference.model import MAX_FEATURES, Model, State

_TRIES_PER_ROUND = 60
_PAIRS = 15
_ROUNDS = 150
_PATIENCE = 2  # rounds without a gain before stopping
_GAIN = 3  # in log joint; anything less is the chain's own jitter


def warm_up(model: Model, rng: np.random.Generator) -> Iterator[State]:
    """Yield the empty state, and then the state after each round."""
    state, fruitless = model.draw_parameters(model.start(), rng), 0
    yield state
    for _ in range(_ROUNDS):
        state = _settle(model, state, rng)
        bar, fruitless = model.log_joint(state) + _GAIN, fruitless + 1
        for _, Z in zip(range(_TRIES_PER_ROUND), _moves(model, state, rng), strict=False):
            trial = _settle(model, state._replace(Z=Z), rng)
            if model.log_joint(trial) > bar:
                state, fruitless = trial, 0
                break
        yield state
        if fruitless == _PATIENCE:
            return


def _settle(model: Model, state: State, rng: np.random.Generator) -> State:
    for _ in range(2):
        state = model.step(state, rng)
    return state


def _moves(model: Model, state: State, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Other matrices to try: with a new column, untangled, then edited, best edits first."""
    Z, W = state.Z, model.posterior_of_a(state)[1]
    if model.alpha != 0 and Z.shape[1] < MAX_FEATURES:
        along = _main_direction(model.X - Z @ W, rng)
        yield np.column_stack([Z, along > 0])
        yield np.column_stack([Z, along < 0])

    if Z.shape[1] > 1:
        yield _untangled(model.X, W, state.sigma_x, rng)

    edits = list(_edits(Z, W))
    promise = [model.log_joint(state._replace(Z=_edited(Z, edit))) for edit in edits]
    for best in np.argsort(promise)[::-1]:
        yield _edited(Z, edits[best])


def _untangled(
    X: np.ndarray, W: np.ndarray, sigma_x: float, rng: np.random.Generator
) -> np.ndarray:
    """Describe the space that the features span by independent on/off sources.

    A tangle such as (a+b, −a, −b) fits well, and no edit of one column undoes it. But the
    plain features are the independent components, which FastICA (Hyvärinen 1999) finds.
    """
    Y = X @ np.linalg.qr(W.T)[0]
    centred = Y - Y.mean(axis=0)
    _, sizes, axes = np.linalg.svd(centred, full_matrices=False)
    above_noise = sizes > sigma_x * (np.sqrt(X.shape).sum())
    whiten = axes[above_noise].T / sizes[above_noise] * len(X) ** 0.5
    white, rotation = centred @ whiten, rng.standard_normal((above_noise.sum(),) * 2)
    for _ in range(50):
        sources = white @ rotation
        left, _, right = np.linalg.svd(white.T @ (sources**2 * sources) / len(X) - 3 * rotation)
        rotation = left @ right

    # An uncentred source is near 0 when off, and near E[s²] / E[s] when on.
    sources = Y @ whiten @ rotation
    Z = sources * sources.mean(axis=0) > (sources**2).mean(axis=0) / 2
    return Z[:, Z.any(axis=0)]


def _edits(Z: np.ndarray, W: np.ndarray) -> Iterator[dict[int, np.ndarray]]:
    """New contents for one or two columns."""
    empty = np.zeros(len(Z), bool)
    for k, column in enumerate(Z.T):
        yield {k: empty}
        yield {k: ~column}
    directions = W / (np.linalg.norm(W, axis=1, keepdims=True) + 1e-300)
    kinship = np.abs(directions @ directions.T)
    for j, k in sorted(combinations(range(len(W)), 2), key=lambda pair: -kinship[pair])[:_PAIRS]:
        yield {j: Z[:, j] | Z[:, k], k: empty}
        yield {j: Z[:, j] ^ Z[:, k]}
        yield {k: Z[:, j] ^ Z[:, k]}


def _edited(Z: np.ndarray, columns: dict[int, np.ndarray]) -> np.ndarray:
    Z = Z.copy()
    for k, column in columns.items():
        Z[:, k] = column
    return Z[:, Z.any(axis=0)]


def _main_direction(residual: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each row's position along the first principal direction, by power iteration."""
    along = rng.standard_normal(len(residual))
    for _ in range(20):
        along = residual @ (along @ residual)
        along /= np.linalg.norm(along) + 1e-300
    return along
