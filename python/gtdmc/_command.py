"""The `gtdmc` command that the wheel installs."""

import signal
import sys

from . import _native


def main() -> int:
    # The command handles Ctrl-C itself, and Python's handler would wait for it to return.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command(sys.argv[0], sys.argv[1:])
