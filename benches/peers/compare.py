"""Times gtdmc beside C, numba and JAX, on one core. It needs Linux, gcc, numpy, numba and jax.

    python benches/peers/compare.py target/release/gtdmc [--features 4 8] [--only-c] [--avx2]

gtdmc's time is that of its whole process, and the peers' leave out compiling and set-up. They take
turns, and each figure is the median over the rounds. Rates are in millions of steps a second.
"""

import argparse
import math
import os
import subprocess
import time
from statistics import median

import programs
from problem import STEPS, Problem, Radii, garnet

BALLS = {"loose": (100.0, 100.0), "tight": (0.02, 0.005)}
# The tuned C is the best of these numbers of trajectories that take turns, and these paddings.
TUNINGS = [(ways, pad) for ways in [1, 2, 4, 8] for pad in [1, 4, 8]]
# What the formulas ask for each feature: psi, and two each of products, sums, moves and norms.
MULTIPLY_ADDS = 9


def rates(problem: Problem, radii: Radii, arguments: argparse.Namespace) -> list[dict[str, float]]:
    """In each round, those of gtdmc, of its peers, and of the C that is best tuned overall."""
    d = problem.features.shape[1]
    count = max(512, 65536 // max(d, 8)) // 128 * 128
    runs = {"c": (count // 4, programs.c(problem, radii, count // 4))}
    for ways, pad in [(ways, pad) for ways, pad in TUNINGS if pad == 1 or d % pad]:
        runs[f"tuned {ways} {pad}"] = count // 4, programs.c(problem, radii, count // 4, ways, pad)
    if not arguments.only_c:
        runs["numba"] = count // 4, programs.numba(problem, radii, count // 4)
        runs["jax"] = count // 16, programs.jax(problem, radii, count // 16)
    runs["gtdmc"] = count, programs.gtdmc(arguments.gtdmc, problem, radii, count)

    rounds: list[dict[str, float]] = [{} for _ in range(arguments.rounds)]
    wanted, its_error = runs["c"][1]()
    for found in rounds:
        for name, (trajectories, run) in runs.items():
            began = time.perf_counter()
            mean, std_error = run()
            found[name] = trajectories * STEPS / (time.perf_counter() - began) / 1e6
            if not abs(mean - wanted) <= 5 * math.hypot(std_error, its_error):
                raise SystemExit(f"{name} did other work: RMSPBE {mean}, against C's {wanted}")
    tunings = [name for name in runs if name.startswith("tuned")]
    best = max(tunings, key=lambda name: median(found[name] for found in rounds))
    return [
        {name: found[name] for name in runs if name not in tunings} | {"tuned c": found[best]}
        for found in rounds
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("gtdmc", type=os.path.abspath)
    parser.add_argument("--features", type=int, nargs="+", default=[4, 8, 13, 16, 32, 128])
    parser.add_argument("--only-c", action="store_true")
    parser.add_argument("--avx2", action="store_true", help="use no wider instructions")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    if arguments.avx2:
        programs.keep_to_avx2()
    with programs.on_one_core():
        subprocess.run([*programs.GCC, programs.HERE / "peak.c", "-o", "peak"], check=True)
        peak = max(float(subprocess.check_output("./peak")) for _ in range(arguments.rounds))
        print(f"the core's peak is {peak / 1e9:.1f} billion multiply-adds a second")
        for d in arguments.features:
            for ball, radii in BALLS.items():
                rounds = rates(garnet(d), radii, arguments)
                ours = median(found["gtdmc"] for found in rounds)
                ratios = {
                    name: median(found["gtdmc"] / found[name] for found in rounds)
                    for name in rounds[0]
                    if name != "gtdmc"
                }
                print(
                    f"d = {d:3} {ball}: gtdmc {ours:5.1f},",
                    *(f"{ratio:.2f} x {name}," for name, ratio in ratios.items()),
                    f"{1e6 * ours * MULTIPLY_ADDS * d / peak:.0%} of peak",
                    flush=True,
                )


if __name__ == "__main__":
    main()
