"""Searching for the problem that breaks a claim."""

import os
from dataclasses import dataclass
from numbers import Integral
from typing import NamedTuple

from tqdm.auto import tqdm

from . import _native
from ._experiment import Experiment, source_of
from ._native import InputError
from ._report import Report
from ._run import with_warnings


class Search(NamedTuple):
    claim: str | None
    candidates: int | None
    output: str | os.PathLike[str] | None
    force: bool
    threads: int | None


@dataclass(frozen=True, repr=False)
class Finding:
    """The worst problem that a search found. It prints as the command's summary.

    Attributes:
        refuted: Whether the confirming run violates the claim. If not, nothing is proved.
        quotient: Measured over claimed in that run, or the constant that the claim needs there.
        toml: The problem as a whole experiment, which repeats that run.
        report: The report of that run. Its `experiment` holds the problem's model.
    """

    refuted: bool
    quotient: float
    toml: str
    report: Report
    _summary: str

    def __repr__(self) -> str:
        return self._summary


def refute(
    experiment: Experiment,
    *,
    claim: str | None = None,
    candidates: int | None = None,
    output: str | os.PathLike[str] | None = None,
    force: bool = False,
    threads: int | None = None,
    progress: bool = True,
) -> Finding:
    """Searches small MDPs for the one that comes closest to breaking a claim.

    Ctrl-C confirms the worst problem so far and writes it to `output`, and is then raised.

    Args:
        claim: A claim's name, or a built-in bound's. The default is the experiment's only claim.
        candidates: How many problems to try. The default is 4,000.
        output: Where to write the worst problem, as a whole experiment.
        force: Whether to replace a file at `output` that no search wrote.
        threads: The default is one for each core.
        progress: Whether to show a bar.

    Raises:
        InputError: The experiment was refused, or no candidate met the claim's condition.
        RunError: The search failed.
    """
    for name, count in [("candidates", candidates), ("threads", threads)]:
        if count is not None and not (isinstance(count, Integral) and 1 <= count < 2**63):
            raise InputError(f"{name} is {count!r}; it must be an integer, at least 1")
    search = Search(claim, candidates, output, force, threads)
    with tqdm(unit="candidate", leave=False, delay=0.5, disable=not progress) as bar:

        def show(done: int, total: int, worst: float) -> None:
            bar.total = total
            bar.set_postfix_str(f"worst quotient {worst:.3g}", refresh=False)
            bar.update(done - bar.n)

        refuted, quotient, toml, report, text = _native.refute(source_of(experiment), search, show)
    return Finding(refuted, quotient, toml, with_warnings(Report(report)), text)
