"""The linear-Gaussian latent feature model: X = Z A + noise (Griffiths and Ghahramani 2011).

X has been divided by its root mean square, so the priors here follow the data's scale.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, psi, xlogy

from ibp_lecture.inference.sweep import sweep

MAX_FEATURES = 200
_NOISE_PRIOR = (1, 0.01)  # σ_X² is inverse gamma with this shape and scale; α is Gamma(1, 1)


class State(NamedTuple):
    Z: np.ndarray
    alpha: float
    sigma_x: float
    sigma_a: float


@dataclass(frozen=True)
class Model:
    """The data, and the parameters that are held fixed; the others are None."""

    X: np.ndarray
    alpha: float | None
    sigma_x: float | None
    sigma_a: float | None

    @property
    def _feature_prior(self) -> tuple[float, float]:
        """σ_A² is inverse gamma, as if two features as large as the data had been seen.

        Under a vaguer prior σ_A sinks below the noise, and faint features then fit the noise.
        """
        return self.X.shape[1], self.X.shape[1]

    def start(self) -> State:
        no_features = np.zeros((len(self.X), 0), bool)
        alpha = 1 if self.alpha is None else self.alpha
        return State(no_features, alpha, self.sigma_x or 1, self.sigma_a or 1)

    def step(self, state: State, rng: np.random.Generator) -> State:
        """One sweep over Z, then new parameters. It leaves the posterior as it is."""
        return self.draw_parameters(self.draw_z(state, rng), rng)

    def draw_z(self, state: State, rng: np.random.Generator) -> State:
        N, K = state.Z.shape
        proposals = rng.poisson(state.alpha / N, N)
        Z = np.zeros((N, K + proposals.sum()), bool)
        Z[:, :K] = state.Z
        M, W = self.posterior_of_a(state._replace(Z=Z))  # afresh, so rounding cannot build up
        ratio = (state.sigma_x / state.sigma_a) ** 2
        sweep(self.X, Z, M, W, Z.sum(axis=0), float(state.sigma_x**2), ratio, proposals, rng)
        Z = Z[:, Z.any(axis=0)]
        if Z.shape[1] > MAX_FEATURES:
            raise ValueError(
                f"the chain passed the limit of {MAX_FEATURES} features: "
                "fix a larger sigma_x or a smaller alpha"
            )
        return state._replace(Z=Z)

    def draw_parameters(self, state: State, rng: np.random.Generator) -> State:
        """Given Z, and a passing draw of A, each parameter has a conjugate posterior."""
        (Z, alpha, sigma_x, sigma_a), N = state, len(self.X)
        if self.alpha is None:
            alpha = rng.gamma(1 + Z.shape[1]) / (1 + _harmonic(N))
        if self.sigma_x is None or self.sigma_a is None:
            M, W = self.posterior_of_a(state)
            A = W + sigma_x * np.linalg.cholesky(M) @ rng.standard_normal(W.shape)
            sigma_x = self.sigma_x or _draw_scale(self.X - Z.astype(float) @ A, _NOISE_PRIOR, rng)
            sigma_a = self.sigma_a or _draw_scale(A, self._feature_prior, rng)
        return State(Z, alpha, sigma_x, sigma_a)

    def posterior_of_a(self, state: State) -> tuple[np.ndarray, np.ndarray]:
        """M and W: given Z, each column of A is normal with covariance σ_X² M about that of W."""
        Z = state.Z.astype(float)
        M = np.linalg.inv(Z.T @ Z + (state.sigma_x / state.sigma_a) ** 2 * np.eye(Z.shape[1]))
        M = (M + M.T) / 2
        return M, M @ (Z.T @ self.X)

    def log_joint(self, state: State) -> float:
        """log p(X, Z, the free ones of α, σ_X² and σ_A²), with Z's columns in a random order."""
        (Z, alpha, sigma_x, sigma_a), (N, D) = state, self.X.shape
        m, K = Z.sum(axis=0), Z.shape[1]
        M, W = self.posterior_of_a(state)
        residual = self.X - Z.astype(float) @ W
        misfit = np.vdot(residual, residual) / sigma_x**2 + np.vdot(W, W) / sigma_a**2
        volume = np.linalg.slogdet(M)[1] / 2 + K * np.log(sigma_x / sigma_a)
        total = D * volume - misfit / 2 - N * D * np.log(2 * np.pi * sigma_x**2) / 2

        total += xlogy(K, alpha) - alpha * _harmonic(N) - gammaln(K + 1)
        total += (gammaln(m) + gammaln(N - m + 1) - gammaln(N + 1)).sum()
        total -= alpha if self.alpha is None else 0
        total += 0 if self.sigma_x else _log_prior(sigma_x**2, _NOISE_PRIOR)
        total += 0 if self.sigma_a else _log_prior(sigma_a**2, self._feature_prior)
        return float(total)


def _draw_scale(values: np.ndarray, prior: tuple[float, float], rng: np.random.Generator) -> float:
    shape, scale = prior[0] + values.size / 2, prior[1] + float(np.vdot(values, values)) / 2
    return (scale / rng.gamma(shape)) ** 0.5


def _log_prior(variance: float, prior: tuple[float, float]) -> float:
    shape, scale = prior
    return shape * np.log(scale / variance) - np.log(variance) - scale / variance - gammaln(shape)


def _harmonic(N: int) -> float:
    return psi(N + 1) + np.euler_gamma
