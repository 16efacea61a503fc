"""Times clean release builds of some commits. It needs git and Cargo.

    python benches/build.py a2f9b30 HEAD [--rounds N] [--together]

Each has Cargo's own profile, whatever its manifest says, and its downloads are not timed. The
builds take turns, unless they run `--together`. A shared host's drift then slows them alike, so
their processor times compare closely.
"""

import argparse
import os
import re
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

REPOSITORY = Path(__file__).resolve().parents[1]
# A table of the release profile, up to the next table or the end.
RELEASE_PROFILE = re.compile(r"^\[profile\.release.*?(?=^\[|\Z)", re.MULTILINE | re.DOTALL)


def build(commit: str) -> tuple[float, float]:
    """The seconds that it takes, on the clock and on all cores together."""
    with tempfile.TemporaryDirectory() as folder:
        files = subprocess.check_output(["git", "archive", commit], cwd=REPOSITORY)
        subprocess.run(["tar", "-x"], input=files, cwd=folder, check=True)
        manifest = Path(folder, "Cargo.toml")
        manifest.write_text(RELEASE_PROFILE.sub("", manifest.read_text()))
        subprocess.run(["cargo", "fetch", "--quiet", "--locked"], cwd=folder, check=True)
        command = ["cargo", "build", "--quiet", "--locked", "--release", "--target-dir=target"]
        began = time.perf_counter()
        before = sum(os.times()[2:4])
        subprocess.run(command, cwd=folder, check=True)
        return time.perf_counter() - began, sum(os.times()[2:4]) - before


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("commits", nargs="+")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--together", action="store_true")
    arguments = parser.parse_args()
    commits = arguments.commits
    with ProcessPoolExecutor(len(commits) if arguments.together else 1) as pool:
        rounds = [list(pool.map(build, commits)) for _ in range(arguments.rounds)]
    for position, commit in enumerate(commits):
        for kind, name in enumerate(["on the clock", "on all cores"]):
            seconds = median(times[position][kind] for times in rounds)
            ratio = median(times[position][kind] / times[0][kind] for times in rounds)
            print(f"{commit}: {seconds:.0f} s {name}, {ratio:.3f} x the first")


if __name__ == "__main__":
    main()
