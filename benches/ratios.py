"""How the command's time and memory change between experiments. It needs Linux and GNU time.

    python benches/ratios.py target/release/gtdmc [SECTION ...] [--rounds N]

Each figure is a ratio of whole processes. A shared machine's speed drifts from second to second, so
the experiments take turns, and a ratio is the median of those within each round.
"""

import argparse
import itertools
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

CORES = len(os.sched_getaffinity(0))
TIGHT = ["algorithm.radius_x=0.02", "algorithm.radius_y=0.005"]
BASE = """
model = { name = "garnet", states = 100, off_policy = 0.5 }
algorithm = { radius_x = 100, radius_y = 100 }
[run]
trajectories = 4096
horizons = [20_000]
deltas = [0.1]
bounds = ["sample"]
exact = false
"""


@dataclass
class Cost:
    seconds: float
    megabytes: float
    steps: float
    # Of the simulation alone, without reading and solving the model.
    simulating: float
    # The seconds on a core, which other processes disturb less.
    processor: float

    @property
    def rate(self) -> float:
        return self.steps / self.seconds


@dataclass
class Bench:
    binary: str
    rounds: int

    def processes(self, arguments: list[str], copies: int = 1) -> tuple[float, float]:
        """The seconds that some copies take side by side, and the megabytes of one."""
        began, children = time.perf_counter(), []
        for copy in range(copies):
            # A child of this process would count our memory as its own.
            command = ["time", "-f%M", f"-o{copy}.kB", self.binary, *arguments]
            with open(f"{copy}.out", "w") as output:
                children.append(subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL))
        if any([child.wait() for child in children]):
            raise SystemExit(f"gtdmc failed with {arguments}")
        return time.perf_counter() - began, int(Path("0.kB").read_text()) / 1e3

    def once(self, words: list[str], copies: int) -> Cost:
        """A word is an option if it begins with a dash, and else a setting."""
        options = [word if word.startswith("-") else f"--set={word}" for word in words]
        is_saved, is_threaded = "-osaved.json" in words, any("--threads" in word for word in words)
        options += ["--force" if is_saved else "-o-", *([] if is_threaded else ["--threads=1"])]
        before = sum(os.times()[2:4])
        seconds, megabytes = self.processes(["run", "base.toml", *options], copies)
        processor = sum(os.times()[2:4]) - before
        timing = json.loads(Path("saved.json" if is_saved else "0.out").read_text())["timing"]
        return Cost(seconds, megabytes, copies * timing["steps"], timing["seconds"], processor)

    def costs(self, *runs: list[str], copies: tuple[int, ...] = ()) -> list[Cost]:
        each = list(zip(runs, copies or [1] * len(runs), strict=True))
        rounds = [[self.once(*run) for run in each] for _ in range(self.rounds)]

        def typical(run: int, time: Callable[[Cost], float]) -> float:
            # A run with no trajectories takes no time to simulate.
            ratio = median(time(costs[run]) / (time(costs[0]) or 1) for costs in rounds)
            return ratio * median(time(costs[0]) for costs in rounds)

        return [
            replace(
                cost,
                seconds=typical(run, lambda cost: cost.seconds),
                simulating=typical(run, lambda cost: cost.simulating),
                processor=typical(run, lambda cost: cost.processor),
            )
            for run, cost in enumerate(rounds[0])
        ]


Lines = Iterator[str]


def sweep(bench: Bench) -> Lines:
    scales = [0.05 * k for k in range(1, 9)]
    alone, swept = bench.costs([], [f"sweep.algorithm.step.scale={scales}"])
    yield f"8 step sizes together, over one alone: {swept.rate / alone.rate:.2f} x the rate"


def sparse(bench: Bench) -> Lines:
    work = ["model.features=one-hot", "run.trajectories=64", "run.horizons=[2e6]", "run.bounds=[]"]
    few, many = bench.costs(*([*work, f"model.states={states}"] for states in [50, 1000]))
    yield (
        f"one-hot, 1,000 states over 50: {many.simulating / few.simulating:.2f} x the time a step, "
        f"{many.seconds / few.seconds:.2f} x with set-up ({1e9 / few.rate:.1f} ns at 50)"
    )


def cores(bench: Bench) -> Lines:
    small = ["model.states=20", "run.trajectories=200", "run.horizons=[1e3,2e4]"]
    for name, work in {
        "many trajectories": ["run.trajectories=16384"],
        "32 long trajectories": ["run.trajectories=32", "run.horizons=[1e7]"],
        "100 small cases": [*small, f"sweep.model.seed={list(range(100))}"],
    }.items():
        apart, together = bench.costs(work, [*work, f"--threads={CORES}"], copies=(CORES, 1))
        yield f"{CORES} threads over {CORES} processes, {name}: {together.rate / apart.rate:.0%}"


def horizons(bench: Bench) -> Lines:
    work = ["model.features=8", "run.trajectories=2048"]
    forty = [round(10 ** (1 + 4 * k / 39)) for k in range(40)]
    for ball, radii in [("loose", []), ("tight", TIGHT)]:
        one, many = bench.costs(*([*work, *radii, f"run.horizons={at}"] for at in [[1e5], forty]))
        yield f"40 horizons over one, {ball}: {many.seconds / one.seconds - 1:+.1%} time"


def averages(bench: Bench) -> Lines:
    forty = [round(10 ** (1 + 4 * k / 39)) for k in range(40)]
    kinds = {
        "uniform": ["algorithm.average=uniform"],
        "tail": ["algorithm.average.tail=0.5"],
        "dual_step": ["algorithm.dual_step.power=0.4"],
    }
    for d, count in [(4, 1024), (13, 256), (128, 64), ("one-hot", 256)]:
        for at in [[1e5], forty]:
            work = [f"model.features={d}", f"run.trajectories={count}", f"run.horizons={at}"]
            work += ["run.bounds=[]"]
            base, *others = bench.costs(work, *([*work, *words] for words in kinds.values()))
            shares = (f"{k} {c.rate / base.rate:.0%}" for k, c in zip(kinds, others, strict=True))
            yield f"rate over weighted, d = {d}, {len(at)} horizon(s): {', '.join(shares)}"


def variants(bench: Bench) -> Lines:
    kinds = {name: [f"algorithm.name={name}"] for name in ["gtd", "td", "tdc", "tdrc", "htd"]} | {
        "iid": ["sampling.kind=iid"],
        "sticky": ["sampling.kind=sticky", "sampling.stay=0.9"],
        "replay": ["sampling.kind=replay", "sampling.buffer=1000"],
    }
    for d, count in [(4, 4096), (8, 2048), (13, 1024), (32, 1024)]:
        work = [f"model.features={d}", f"run.trajectories={count}"]
        base, *others = bench.costs(work, *([*work, *words] for words in kinds.values()))
        shares = (f"{k} {c.rate / base.rate:.0%}" for k, c in zip(kinds, others, strict=True))
        yield f"rate over Markov GTD2's, d = {d}: {', '.join(shares)}"


def typed_rule(update: str) -> list[str]:
    return ["algorithm.name=mine", f"rules.mine.update={json.dumps(update)}"]


def with_features(d: int) -> list[str]:
    """About the same work for any d, in whole crews of 32 trajectories."""
    return [f"model.features={d}", f"run.trajectories={16384 // d // 32 * 32}"]


def typed(bench: Bench) -> Lines:
    gtd2 = typed_rule("""
        psi = phi - gamma * phi_next
        delta = r - psi' * x
        h = phi' * y
        x = x + alpha(t) * rho * h * psi
        y = y + alpha(t) * (rho * delta - h) * phi
    """)
    for kernel, d in itertools.product([[], ["--kernel=avx2"]], [4, 8, 13, 16, 32, 128]):
        work = [*with_features(d), "run.bounds=[]", 'run.measures=["distance"]', *kernel]
        tuned, ours = bench.costs(work, [*work, *gtd2])
        yield f"typed GTD2 over the tuned kernel {kernel}, d = {d}: {ours.rate / tuned.rate:.2f}"


def typed_others(bench: Bench) -> Lines:
    """Whether the other tuned kernels still earn their place, each beside its rule's own text."""
    gda = """
        descent = A_t' * y - N_t * x
        ascent = b_t - A_t * x - M_t * y
        x = x + alpha(t) * descent
        y = y + dual_alpha(t) * ascent
    """
    q = """
        delta = r + gamma * max(Phi_next * x) - phi' * x
        x = x + alpha(t) * delta * phi
    """
    saddle = "model={{name='metropolis',states=20,dimension={}}}".format
    works = [
        *(("gda", gda, [saddle(n), "algorithm={radius_x=100,radius_y=100}"]) for n in [2, 4, 10]),
        ("q", q, ["model={name='garnet',features='one-hot'}", "algorithm={}"]),
    ]
    for kernel, (name, update, work) in itertools.product([[], ["--kernel=avx2"]], works):
        work = [*work, "run.trajectories=1024", "run.bounds=[]", *kernel]
        text = [*typed_rule(update), f"rules.mine.solves={name}"]
        tuned, ours = bench.costs([*work, f"algorithm.name={name}"], [*work, *text])
        share = ours.rate / tuned.rate
        yield f"typed {name} over the tuned kernel {kernel}, {work[0]}: {share:.2f}"


def typed_sparse(bench: Bench) -> Lines:
    work = ["algorithm={}", "model.features=one-hot", "run.trajectories=64", "run.horizons=[2e6]"]
    work += typed_rule("""
        delta = r + gamma * phi_next' * x - phi' * x
        x = x + alpha(t) * rho * max(-1, min(delta, 1)) * phi
    """)
    few, many = bench.costs(*([*work, f"model.states={states}"] for states in [50, 1000]))
    yield (
        f"typed clipped TD, one-hot, 1,000 states over 50: "
        f"{many.simulating / few.simulating:.2f} x the time a step"
    )


def watching(bench: Bench) -> Lines:
    claim = 'measure="distance", iterate="last", anytime=true, bound="9 * sqrt(ln(T / delta))"'
    kinds = {
        "a typed measure": ["measures.energy=(x - x_star)' * A * (x - x_star)"],
        "an anytime claim": [f"claims.all={{{claim}}}"],
        "one at three deltas": [f"claims.all={{{claim}}}", "run.deltas=[0.5,0.1,0.01]"],
    }
    for name in ["td", "gtd2"]:
        for d in [4, 8, 16, 32]:
            work = [f"algorithm={{name={name!r}}}", f"model.features={d}", "run.bounds=[]"]
            work += [f"run.trajectories={16384 // d}"]
            base, *others = bench.costs(work, *([*work, *words] for words in kinds.values()))
            pairs = zip(kinds, others, strict=True)
            times = (f"{kind} {cost.seconds / base.seconds:.2f}" for kind, cost in pairs)
            yield f"time over a plain run, {name}, d = {d}: {', '.join(times)}"


def portable(bench: Bench) -> Lines:
    """Without the set-up, which is the same for both and would hide how far apart they are."""
    for d in [4, 13, 32, 128]:
        work = with_features(d)
        best, forced = bench.costs(work, [*work, "--kernel=portable"])
        share = best.simulating / forced.simulating
        yield f"portable over the best kernel, d = {d}: {share:.2f} x the rate"


def exact(bench: Bench) -> Lines:
    td = ["algorithm={name='td'}", "model={name='garnet'}", "run.horizons=[10000]"]
    for threads in sorted({1, CORES}):
        own = [*td, f"--threads={threads}"]
        simulated, worked_out = bench.costs(
            [*own, "run.trajectories=10000"], [*own, "run.trajectories=0", "run.exact=true"]
        )
        share = worked_out.seconds / simulated.seconds
        yield f"TD to T = 10,000 on {threads} threads: {share:.2f} of 10,000 trajectories' time"
    far = ["model={name='garnet',states=10}", "run.horizons=[1e18]"]
    far += ["run.trajectories=0", "run.exact=true"]
    rules = ["name='td'", "name='gtd2',radius_x=inf,radius_y=inf"]
    costs = bench.costs(*([*far, f"algorithm={{{rule},step=0.05}}"] for rule in rules))
    for name, cost in zip(["TD", "GTD2"], costs, strict=True):
        yield f"{name} to T = 1e18 on 10 states, with its stability: {cost.seconds:.2f} s"


def control(bench: Bench) -> Lines:
    def table(pairs: int, *words: str) -> list[str]:
        model = f"model={{name='garnet',states={pairs // 2}}}"
        return [model, "model.features=one-hot", "algorithm={name='q'}", *words]

    work = ["run.trajectories=64", "run.horizons=[2e6]"]
    few, many = bench.costs(table(20, *work), table(1000, *work))
    yield f"q, 1,000 pairs over 20: {many.simulating / few.simulating:.2f} x the time a step"
    sizes = [20, 200, 1000]
    work = ["sampling.kind=synchronous", "run.trajectories=64"]
    costs = bench.costs(*(table(n, *work, f"run.horizons=[{1_000_000 // n}]") for n in sizes))
    times = (
        f"{n}: {1e9 * cost.simulating / 64e6:.1f}" for n, cost in zip(sizes, costs, strict=True)
    )
    yield f"synchronous q, ns for each pair in a step, by pairs: {', '.join(times)}"
    work = ["model.states=25000", "model.actions=4", "algorithm={name='q'}"]
    (cost,) = bench.costs([*work, "run.trajectories=8", "run.horizons=[10]"])
    yield f"set-up with Q*, 100,000 pairs: {cost.seconds:.1f} s"


def far(bench: Bench) -> Lines:
    """On `garnet` with its defaults. A round of splitting takes about two minutes of one core."""
    usual = ['model={name="garnet"}', "algorithm={}", f"--threads={CORES}", "run.horizons=[1e5]"]
    horizons = [round(10 ** (5 + 13 * k / 29)) for k in range(30)]
    work = [*usual, "run.trajectories=1e4"]
    plain, leapt = bench.costs(work, [*work, "run.simulate_to=1e5", f"run.horizons={horizons}"])
    yield f"leaps through 30 horizons to 1e18: {leapt.seconds / plain.seconds - 1:+.0%} time"
    work = [*usual, "run.trajectories=131072", "run.deltas=[1e-9]"]
    plain, split = bench.costs(work, [*work, "run.splitting=true"])
    [at] = json.loads(Path("0.out").read_text())["cases"][0]["horizons"][0]["quantiles"]
    yield (
        f"splitting over plain, T = 1e5: {split.seconds / plain.seconds:.2f} x the time; at 1e-9, "
        f"{at['lower'] / at['value'] - 1:+.1%} to {at['upper'] / at['value'] - 1:+.1%}"
    )


def audit(bench: Bench) -> Lines:
    work = ["base.toml", "--threads=1", "--set=run.trajectories=512"]
    rounds = [
        [bench.processes([command, *work])[0] for command in ["run", "audit"]]
        for _ in range(bench.rounds)
    ]
    yield (
        f"the audit over a run: {median(audit / run for run, audit in rounds):.1f} x the time, "
        f"{1e9 * median(audit for _, audit in rounds) / (512 * 20_000):.0f} ns a step"
    )


def set_up(bench: Bench) -> Lines:
    work = ["model.features=16", "run.trajectories=8", "run.horizons=[10]"]
    sizes = [12_000, 1000, 2000, 4000, 7900, 100_000]
    kinds = [(states, gamma) for states in sizes for gamma in [0.9, 0.999]]
    runs = [[*work, "run.bounds=[]", f"model.states={n}", f"model.gamma={g}"] for n, g in kinds]
    costs = bench.costs(*runs)
    for (states, gamma), cost in zip(kinds, costs, strict=True):
        yield (
            f"set-up, {states} states, gamma {gamma}: {cost.seconds:.2f} s, "
            f"{cost.seconds / costs[0].seconds:.2f} x the first, and {cost.megabytes:.0f} MB"
        )
    usual = ['run.bounds=["paper","sample","poisson"]']
    for states, more in [(1_000_000, ["run.bounds=[]", "model.gamma=0.999"]), (4000, usual)]:
        cost = bench.once([*work, *more, f"model.states={states}"], 1)
        yield f"set-up, {states} states, {more}: {cost.seconds:.1f} s and {cost.megabytes:.0f} MB"


def growth(bench: Bench) -> Lines:
    for key, values in [
        ("features", [4, 8, 16, 32, 64, 128, 256]),
        ("states", [20, 100, 1000, 5000]),
    ]:
        work = ["run.trajectories=512", "run.bounds=[]"]
        costs = bench.costs(*([*work, f"model.{key}={value}"] for value in values))
        times = (
            f"{v}: {1e9 * c.simulating / c.steps:.1f}" for v, c in zip(values, costs, strict=True)
        )
        yield f"ns a step by {key}: {', '.join(times)}"
    (saddle,) = bench.costs(["model={name='metropolis'}", "run.trajectories=512", "run.bounds=[]"])
    yield f"ns a step of gda on metropolis: {1e9 * saddle.simulating / saddle.steps:.0f}"
    work = ["run.trajectories=2e4", "run.horizons=[1e4]"]
    base, *tenfold = bench.costs(
        work, [*work, "run.trajectories=2e5"], [*work, "run.horizons=[1e5]"]
    )
    for name, cost in zip(["trajectories", "horizon"], tenfold, strict=True):
        yield (
            f"10 x the {name}: {cost.seconds / base.seconds:.1f} x the time, "
            f"{cost.megabytes:.1f} MB against {base.megabytes:.1f}"
        )


def memory(bench: Bench) -> Lines:
    work = ["run.horizons={from=100,to=3000,every=100}", "run.deltas=[0.5,0.1,0.01]"]
    work += ['run.bounds=["paper","sample","poisson"]', f"--threads={CORES}"]
    cases = [
        f"sweep.model.seed={list(range(10))}",
        f"sweep.model.gamma={[k / 11 for k in range(10)]}",
    ]
    for name, words in {
        "a million trajectories": ["run.trajectories=1e6"],
        "100 cases of 10,000": ["run.trajectories=1e4", *cases],
    }.items():
        yield f"{name}, 30 horizons: {bench.once([*work, *words], 1).megabytes:.0f} MB"


def saving(bench: Bench) -> Lines:
    """Saves far more often than the default, so that the cost of one stands out of the noise."""
    work = ["run.trajectories=2e5", "run.horizons={from=10,to=1e4,per_decade=10}", "-osaved.json"]
    (cost,) = bench.costs([*work, "--checkpoint-every=0.1"])
    each = (cost.seconds - cost.simulating) / (cost.simulating / 0.2)
    yield f"a save, 31 horizons: at most {1e3 * each:.0f} ms, or {each / 30:.2%} of every 30 s"


def merging(bench: Bench) -> Lines:
    work = ["run.trajectories=1e6", "run.horizons={from=1,to=1e3,per_decade=10}", "-osaved.json"]
    for count in [10, 1000]:
        shards = [Path(f"shard-{index}.json") for index in range(count)]
        for index, shard in enumerate(shards):
            bench.once([*work, f"--shard={index}/{count}"], 1)
            Path("saved.json").rename(shard)
        seconds, megabytes = bench.processes(["merge", *map(str, shards), "-o-"])
        yield (
            f"{count} shards of a million trajectories: {shards[-1].stat().st_size / 1e3:.0f} kB "
            f"each; merged in {seconds:.1f} s and {megabytes:.0f} MB"
        )


SECTIONS: list[Callable[[Bench], Lines]] = [
    *[sweep, sparse, cores, horizons, averages, variants, typed, typed_others, typed_sparse],
    *[watching, portable, exact, control, far, audit, set_up, growth, memory, saving, merging],
]


def main() -> None:
    sections = {section.__name__: section for section in SECTIONS}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("gtdmc", type=os.path.abspath)
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(sections)}")
    parser.add_argument("--rounds", type=int, default=11)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("base.toml").write_text(BASE)
        for name in arguments.sections or sections:
            for line in sections[name](Bench(arguments.gtdmc, arguments.rounds)):
                print(line, flush=True)


if __name__ == "__main__":
    main()
