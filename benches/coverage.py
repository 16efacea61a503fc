"""How often the 95% interval of a split quantile holds the truth. It needs NumPy.

    python benches/coverage.py target/release/gtdmc [CASE ...] [--seeds N] [--set KEY=VALUE ...]

The truth is an exact law where there is one, and else the quantile of a large plain run.
"""

import argparse
import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

Table = dict[str, Any]


@dataclass
class Case:
    model: Table
    algorithm: Table
    measure: str
    iterate: str
    horizon: int
    delta: float
    truth: float | None = None

    def quantile(self, binary: str, run: Table, settings: list[str]) -> Table:
        run = {"horizons": [self.horizon], "deltas": [self.delta], "bounds": [], **run}
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "case.json")
            path.write_text(
                json.dumps({"model": self.model, "algorithm": self.algorithm, "run": run})
            )
            command = [binary, "run", str(path), "-o-", *(f"--set={s}" for s in settings)]
            report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        at = report["cases"][0]["horizons"][0]
        found: Table = at if self.measure == "gap" else at[self.measure][self.iterate]
        return dict(found["quantiles"][0])


def running_mean(p: float, q: float, horizon: int = 2000, delta: float = 1e-9) -> Case:
    """TD's iterate is here the share of the steps in the second state, whose law is a recursion."""
    chain, share = np.array([[1 - p, p], [q, 1 - q]]), p / (p + q)
    law = np.zeros((horizon + 1, 2))
    law[0, 0], law[1, 1] = 1 - share, share
    for _ in range(horizon - 1):
        law = law @ chain
        law[:, 1] = np.roll(law[:, 1], 1)
    distances = abs(np.arange(horizon + 1) / horizon - share)
    order = np.argsort(-distances)
    truth = distances[order][np.argmax(law.sum(1)[order].cumsum() > delta)]
    model = {"gamma": 0, "transitions": chain.tolist(), "rewards": [0, 1], "features": [[1], [1]]}
    algorithm = {"name": "td", "step": {"scale": 1, "power": 1}}
    return Case(model, algorithm, "distance", "last", horizon, delta, float(truth))


CONSTANT = {"name": "td", "step": {"scale": 0.05, "power": 0}}
CASES = {
    "independent": running_mean(0.1, 0.9),
    "slow": running_mean(0.02, 0.05),
    "gap": Case({"name": "garnet"}, {}, "gap", "average", 1000, 1e-5),
    "constant": Case({"name": "garnet"}, CONSTANT, "distance", "last", 1000, 1e-5),
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("gtdmc")
    parser.add_argument("cases", nargs="*", help=f"of {', '.join(CASES)}")
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--plain", type=float, default=4e7, help="the plain run's trajectories")
    parser.add_argument("--set", action="append", default=[], help="for the split runs")
    arguments = parser.parse_args()
    for name in arguments.cases or CASES:
        case = CASES[name]
        truth, source = case.truth, "exact"
        if truth is None:
            run = {"trajectories": arguments.plain, "measures": [case.measure], "seed": 0}
            plain = case.quantile(arguments.gtdmc, run, [])
            truth, source = plain["value"], f"[{plain['lower']:.5g}, {plain['upper']:.5g}]"
        splitting = {"measure": case.measure, "iterate": case.iterate}
        found = [
            case.quantile(arguments.gtdmc, {"splitting": splitting, "seed": seed}, arguments.set)
            for seed in range(1, arguments.seeds + 1)
        ]
        # An interval that lacks an end counts as a miss.
        ends = [(at["lower"], at["upper"]) for at in found if at["lower"] and at["upper"]]
        covered = sum(lower <= truth <= upper for lower, upper in ends)
        print(
            f"{name}: {covered} of {len(found)} intervals hold {truth:.5g} ({source}); "
            f"median half-width {median((b - a) / 2 / truth for a, b in ends):.2%}, "
            f"median error {median(abs(at['value'] / truth - 1) for at in found):.2%}",
            flush=True,
        )


if __name__ == "__main__":
    main()
