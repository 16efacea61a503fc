"""How often the 95% interval of a split quantile holds the truth. It needs NumPy.

    python benches/coverage.py target/release/gtdmc [CASE ...] [--seeds N] [--set KEY=VALUE ...]

The truth is an exact law where there is one, and else the quantile of a large run.
"""

import argparse
import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from truths import RunningMean, Scalar, Table, bursts


@dataclass
class Case:
    experiment: Table
    measure: str
    iterate: str
    delta: float
    truth: float | None = None

    def quantile(self, binary: str, run: Table, settings: list[str]) -> Table:
        run = {**self.experiment["run"], "deltas": [self.delta], "bounds": [], **run}
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "case.json")
            path.write_text(json.dumps({**self.experiment, "run": run}))
            command = [binary, "run", str(path), "-o-", *(f"--set={s}" for s in settings)]
            report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        at = report["cases"][0]["horizons"][0]
        found: Table = at if self.measure == "gap" else at[self.measure][self.iterate]
        return dict(found["quantiles"][0])


def known(problem: RunningMean | Scalar, delta: float) -> Case:
    return Case(problem.experiment(), "distance", "last", delta, problem.quantile(delta))


GARNET = {"model": {"name": "garnet"}, "run": {"horizons": [1000]}}
CONSTANT = {**GARNET, "algorithm": {"name": "td", "step": {"scale": 0.05, "power": 0}}}
CASES = {
    "independent": lambda: known(RunningMean(0.1, 0.9, 2000), 1e-9),
    "slow": lambda: known(RunningMean(0.02, 0.05, 2000), 1e-9),
    "gap": lambda: Case(GARNET, "gap", "average", 1e-5),
    "constant": lambda: Case(CONSTANT, "distance", "last", 1e-5),
    "burst": lambda: known(bursts(300), 1e-12),
    "burst-average": lambda: Case(bursts(3000).experiment(), "distance", "average", 1e-12),
}
# A plain run cannot reach a δ under this, so a large split run stands for the truth.
LEAST_PLAIN_DELTA = 1e-6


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
        case = CASES[name]()
        truth, source = case.truth, "exact"
        splitting = {"measure": case.measure, "iterate": case.iterate}
        if truth is None:
            run: Table = {"trajectories": arguments.plain, "measures": [case.measure]}
            if case.delta < LEAST_PLAIN_DELTA:
                run = {"trajectories": 2**21, "splitting": splitting}
            large = case.quantile(arguments.gtdmc, {**run, "seed": 0}, [])
            truth, source = large["value"], f"[{large['lower']:.5g}, {large['upper']:.5g}]"
        found = [
            case.quantile(arguments.gtdmc, {"splitting": splitting, "seed": seed}, arguments.set)
            for seed in range(1, arguments.seeds + 1)
        ]
        ends = [(at["lower"], at["upper"]) for at in found if at["lower"] and at["upper"]]
        covered = sum(lower <= truth <= upper for lower, upper in ends)
        print(
            f"{name}: {len(ends)} of {len(found)} intervals are whole, "
            f"and {covered} of those hold {truth:.5g} ({source}); "
            f"median half-width {median((b - a) / 2 / truth for a, b in ends):.2%}, "
            f"median error {median(abs(at['value'] / truth - 1) for at in found):.2%}",
            flush=True,
        )


if __name__ == "__main__":
    main()
