"""Problems whose means and quantiles are known, by methods that share nothing with gtdmc."""

import itertools
from dataclasses import dataclass
from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

Table = dict[str, Any]
Vector = NDArray[np.float64]


@dataclass
class Scalar:
    """x ← x + α (b − a x) from x = 0, where each state of a chain has its own a and b."""

    chain: list[list[float]]
    a: list[float]
    b: list[float]
    alpha: float
    horizon: int

    @classmethod
    def independent(
        cls, chances: list[float], a: list[float], b: list[float], alpha: float, horizon: int
    ) -> "Scalar":
        return cls([chances] * len(chances), a, b, alpha, horizon)

    @classmethod
    def symmetric(cls, slopes: dict[float, float], alpha: float, horizon: int) -> "Scalar":
        """Independent samples: each slope has its chance, and b is 1 or −1."""
        chances = [chance / 2 for chance in slopes.values() for _ in range(2)]
        a = [slope for slope in slopes for _ in range(2)]
        return cls.independent(chances, a, [1.0, -1.0] * len(slopes), alpha, horizon)

    def experiment(self) -> Table:
        return {
            "model": {
                "transitions": self.chain,
                "A": [[[a]] for a in self.a],
                "b": [[b] for b in self.b],
            },
            "algorithm": {"step": {"scale": self.alpha, "power": 0}},
            "run": {"horizons": [self.horizon]},
        }

    def _steps(self) -> tuple[Vector, float, Vector, Vector]:
        """π and x*, and each state's factor and shift in e ← factor · e + shift."""
        chain = np.array(self.chain)
        for _ in range(60):
            chain = chain @ chain
            chain /= chain.sum(axis=1, keepdims=True)
        pi = chain[0]
        a, b = np.array(self.a), np.array(self.b)
        solution = float(pi @ b / (pi @ a))
        return pi, solution, 1 - self.alpha * a, self.alpha * (b - a * solution)

    def moment(self, power: int) -> float:
        """The mean of an even power of the last error, by the recursion of all moments up to it."""
        pi, solution, factor, shift = self._steps()
        moments = np.array([pi * (-solution) ** k for k in range(power + 1)])
        for _ in range(self.horizon):
            stepped = [
                sum(comb(k, j) * factor**j * shift ** (k - j) * moments[j] for j in range(k + 1))
                for k in range(power + 1)
            ]
            moments = np.array(stepped) @ np.array(self.chain)
        return float(moments[power].sum())

    def quantile(self, delta: float) -> float:
        """That of the last error's size, for independent samples whose law is symmetric.

        It carries P(e > u) along on a grid that is fine near 0 and reaches 1e12 steps of noise.
        """
        pi, _, factor, shift = self._steps()
        grid = self.alpha * 10 * np.sinh(np.linspace(0, 26, 100_001))
        above = np.where(grid > 0, 0.0, 0.5)
        sources = [(grid - c) / abs(f) for f, c in zip(factor, shift, strict=True)]
        for _ in range(self.horizon):
            tails = [np.interp(abs(source), grid, above) for source in sources]
            parts = [
                np.where(u < 0, 1 - tail, tail) for u, tail in zip(sources, tails, strict=True)
            ]
            above = pi @ np.array(parts)
        return float(grid[np.argmax(2 * above <= delta)])


@dataclass
class Traced:
    """One state with the feature 1, whose two actions pay ±1. A rare action lengthens the trace."""

    rule: str
    lambda_: float
    behavior: float
    alpha: float
    horizon: int = 18
    gamma: float = 0.9

    def experiment(self) -> Table:
        return {
            "model": {
                "gamma": self.gamma,
                "transitions": [[[1], [1]]],
                "rewards": [[1, -1]],
                "behavior": [[self.behavior, 1 - self.behavior]],
                "target": [[0.5, 0.5]],
            },
            "algorithm": {
                "name": self.rule,
                "lambda": self.lambda_,
                "step": {"scale": self.alpha, "power": 0},
            },
            "run": {"horizons": [self.horizon]},
        }

    def moment(self, power: int) -> float:
        """The mean of a power of the last error, over every path. x* is 0."""
        paths = np.array(list(itertools.product([True, False], repeat=self.horizon)))
        chances = np.where(paths, self.behavior, 1 - self.behavior)
        decay = self.gamma if self.rule == "etd" else 0
        x, emphasis, trace, last_rho = np.zeros((4, len(paths)))
        for is_first, chance in zip(paths.T, chances.T, strict=True):
            rho = 0.5 / chance
            emphasis = 1 + decay * last_rho * emphasis
            weight = self.lambda_ + (1 - self.lambda_) * emphasis
            trace = self.gamma * self.lambda_ * last_rho * trace + weight
            error = np.where(is_first, 1, -1) - (1 - self.gamma) * x
            x = x + self.alpha * error * rho * trace
            last_rho = rho
        return float(chances.prod(axis=1) @ abs(x) ** power)


@dataclass
class RunningMean:
    """TD's iterate is here the share of the steps in the second of two states."""

    enter: float
    leave: float
    horizon: int

    def experiment(self) -> Table:
        chain = [[1 - self.enter, self.enter], [self.leave, 1 - self.leave]]
        return {
            "model": {"gamma": 0, "transitions": chain, "rewards": [0, 1], "features": [[1], [1]]},
            "algorithm": {"name": "td", "step": {"scale": 1, "power": 1}},
            "run": {"horizons": [self.horizon]},
        }

    def quantile(self, delta: float) -> float:
        """That of the last error's size, from the law of the count of those steps."""
        chain = np.array(self.experiment()["model"]["transitions"])
        share = self.enter / (self.enter + self.leave)
        law = np.zeros((self.horizon + 1, 2))
        law[0, 0] = 1 - share
        law[1, 1] = share
        for _ in range(self.horizon - 1):
            law = law @ chain
            law[:, 1] = np.roll(law[:, 1], 1)
        distances = abs(np.arange(self.horizon + 1) / self.horizon - share)
        order = np.argsort(-distances)
        return float(distances[order][np.argmax(law.sum(1)[order].cumsum() > delta)])


def bursts(horizon: int) -> Scalar:
    """One sample in ten multiplies the error by 1.45, and the others halve it."""
    return Scalar.symmetric({5: 0.9, -4.5: 0.1}, 0.1, horizon)
