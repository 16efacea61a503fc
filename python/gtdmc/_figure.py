"""One figure of a report."""

import os
from collections.abc import Iterable, Iterator, Mapping

from . import _native


class Figure:
    """A figure, which a notebook shows.

    Attributes:
        svg: The picture.
        caption: Its title and its notes, as sentences.
    """

    def __init__(self, report: str, options: Mapping[str, object]) -> None:
        self._report = report
        self._options = [flag for name, value in options.items() for flag in _flags(name, value)]
        self.svg, self.caption = _native.figure(report, self._options, None)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes it as .svg, .png or .pdf."""
        _native.figure(self._report, self._options, path)

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return self.caption


def _flags(name: str, value: object) -> Iterator[str]:
    """A keyword as options of `gtdmc plot`."""
    if value is None or value is False:
        return
    if value is True:
        yield f"--{name}"
    elif isinstance(value, Mapping):
        yield from (f"--{name}={key}={one}" for key, one in value.items())
    elif isinstance(value, str) or not isinstance(value, Iterable):
        yield f"--{name}={value}"
    elif name in ("xlim", "ylim", "size"):
        yield f"--{name}=" + ("x" if name == "size" else ",").join(map(str, value))
    else:
        yield from (f"--{name}={one}" for one in value)
