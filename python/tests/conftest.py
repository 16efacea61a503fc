import json
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def command(tmp_path):
    """Runs the command that the wheel installed, in an empty folder."""

    def run(*arguments, status=0):
        program = Path(sys.executable).with_name("gtdmc")
        done = subprocess.run([program, *arguments], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture
def untimed():
    """A report, or its JSON, without what is about the machine."""

    def strip(report):
        report = json.loads(report) if isinstance(report, str) else report.to_dict()
        del report["timing"]
        return report

    return strip
