"""The Gaussian process that stands in for the loss, over points of the unit cube."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import minimize
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Kernel, Matern, WhiteKernel

from infolens.core.arrays import Floats

_LEAST_VARIANCE = 1e-12


def fit_kernel(points: Floats, values: Floats, length_scales: Floats) -> Kernel:
    """The most probable Matérn 5/2 kernel, plus noise, for `values` of unit variance.

    Ten observations cannot pin down a length scale for every dimension, and would write some off
    as irrelevant. So each parameter has a log-normal prior, a firm one around `length_scales`.
    That also lets one optimisation from the prior's mode do without restarts.
    """
    signal = ConstantKernel(1.0, (1e-2, 1e3)) * Matern(length_scales, (1e-2, 1e2), nu=2.5)
    kernel = signal + WhiteKernel(1e-3, (1e-8, 1.0))
    mode, spread = kernel.theta, np.array([3.0, *[0.8] * len(length_scales), 4.0])
    log_likelihood: Callable[..., tuple[float, Floats]] = (
        GaussianProcessRegressor(kernel, optimizer=None).fit(points, values).log_marginal_likelihood
    )

    def negative_log_posterior(theta: Floats) -> tuple[float, Floats]:
        value, gradient = log_likelihood(theta, eval_gradient=True, clone_kernel=False)
        z = (theta - mode) / spread
        return 0.5 * float(z @ z) - value, z / spread - gradient

    best = minimize(
        negative_log_posterior, mode, jac=True, method="L-BFGS-B", bounds=kernel.bounds, tol=1e-5
    )
    return kernel.clone_with_theta(best.x)


@dataclass(frozen=True)
class Surrogate:
    """The posterior of the noise-free loss, with the gradients that scikit-learn does not give."""

    points: Floats
    amplitude: float
    length_scales: Floats
    weights: Floats  # K⁻¹y
    whitener: Floats  # L⁻¹, where K = LLᵀ

    @classmethod
    def fit(cls, kernel: Kernel, points: Floats, values: Floats) -> "Surrogate":
        """Condition a kernel from `fit_kernel` on `values` (n,) seen at `points` (n, d)."""
        process = GaussianProcessRegressor(kernel, optimizer=None).fit(points, values)
        constant, matern = kernel.k1.k1, kernel.k1.k2
        whitener = solve_triangular(process.L_, np.eye(len(points)), lower=True)
        return cls(points, constant.constant_value, matern.length_scale, process.alpha_, whitener)

    def predict(self, points: Floats) -> tuple[Floats, Floats]:
        """The mean and the standard deviation at `points` (m, d), each (m,)."""
        covariance = self.amplitude * Matern(self.length_scales, nu=2.5)(points, self.points)
        variance = self.amplitude - np.square(covariance @ self.whitener.T).sum(axis=1)
        return covariance @ self.weights, np.sqrt(np.maximum(variance, _LEAST_VARIANCE))

    def predict_with_gradients(self, point: Floats) -> tuple[float, float, Floats, Floats]:
        """The mean and the standard deviation at one point, and the gradient of each."""
        # k = a (1 + r + r²/3) exp(−r), with r = √5 |x − x'| / l.
        offsets = (point - self.points) / self.length_scales
        r = np.sqrt(5 * np.square(offsets).sum(axis=1))
        decay = self.amplitude * np.exp(-r)
        covariance = (1 + r + r * r / 3) * decay
        slopes = (-5 / 3 * (1 + r) * decay)[:, None] * offsets / self.length_scales
        whitened = self.whitener @ covariance
        deviation = max(self.amplitude - float(whitened @ whitened), _LEAST_VARIANCE) ** 0.5
        return (
            float(covariance @ self.weights),
            deviation,
            self.weights @ slopes,
            -(whitened @ self.whitener) @ slopes / deviation,
        )
