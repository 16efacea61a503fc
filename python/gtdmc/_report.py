"""What a run found."""

import io
import json
import os
from typing import TYPE_CHECKING, Any

from . import _native
from ._figure import Figure

if TYPE_CHECKING:
    import pandas


class Report:
    """What a run found. It prints as the command's summary, and a notebook shows it as a page."""

    def __init__(self, text: str) -> None:
        self._json = text

    def to_json(self) -> str:
        """The JSON report, as the command writes it."""
        return self._json

    def to_dict(self) -> dict[str, Any]:
        """The JSON report, parsed."""
        report: dict[str, Any] = json.loads(self._json)
        return report

    def to_pandas(self) -> "pandas.DataFrame":
        """The tidy table that `gtdmc table` writes as CSV. It needs pandas."""
        import pandas

        # By default pandas drops a last digit, and takes a name such as "NA" for a missing value.
        return pandas.read_csv(
            io.StringIO(_native.csv(self._json)),
            float_precision="round_trip",
            keep_default_na=False,
            na_values=[""],
        )

    def to_html(self) -> str:
        """One self-contained page, with the verdict, the figures and the tables."""
        return _native.html(self._json)

    def plot(self, path: str | os.PathLike[str] | None = None, **options: object) -> Figure:
        """One figure, which is also saved if a .svg, .png or .pdf is named.

        Each option of `gtdmc plot` is a keyword, as in `figure="tail"`, `delta=[0.1, 0.01]`,
        `bare=True`, `size=(3.25, 2.5)` or `label={"paper bound": "Theorem 1"}`.
        """
        figure = Figure(self._json, options)
        if path is not None:
            figure.save(path)
        return figure

    def _repr_html_(self) -> str:
        return self.to_html()

    def __repr__(self) -> str:
        return _native.summary(self._json)


def load(path: str | os.PathLike[str]) -> Report:
    """Reads a report that this or any earlier version wrote."""
    return Report(_native.load(path))
