"""A model's tables from NumPy, pandas and SciPy. Neither of the last two is imported."""

import hashlib
import io
import json
import math
from typing import Any

import numpy as np

from ._native import InputError

# The library's limits: on the numbers in a table, and on those that a report writes out.
ENTRIES = 2**27
INLINE_ENTRIES = 10_000


def is_table(value: Any) -> bool:
    # A list of matrices is how pymdptoolbox holds P, so its layout is as open as an array's.
    parts = value if isinstance(value, list | tuple) else [value]
    return _has_labels(value) or any(
        _is_sparse(part) or isinstance(part, np.ndarray) and part.ndim for part in parts
    )


def table_of(value: Any, key: str, arrays: list[bytes]) -> Any:
    """A table as JSON can hold it. One that goes to `arrays` is there as its hash."""
    if _has_labels(value):
        labelled = _labelled(value, key)
        if value.size <= INLINE_ENTRIES:
            return labelled
        arrays.append(json.dumps(labelled).encode())
    elif _is_sparse(value) and key == "model.transitions" and math.prod(value.shape) > ENTRIES:
        arrays.append(_listed(value.tocoo(), key))
    elif isinstance(value, np.ndarray) and all(isinstance(name, str) for name in value.flat):
        return value.tolist()
    else:
        arrays.append(_npy(value, key))
    return {"npy_sha256": hashlib.sha256(arrays[-1]).hexdigest()}


def _has_labels(value: Any) -> bool:
    return hasattr(value, "iloc")


def _is_sparse(value: Any) -> bool:
    return hasattr(value, "toarray")


def _labelled(table: Any, key: str) -> dict[str, Any]:
    """A DataFrame or a Series, in the form of pandas' `to_dict("tight")`."""
    frame = table.to_frame() if table.ndim == 1 else table
    if frame.columns.nlevels > 1:
        raise InputError(f"{key}: its columns have several levels; keep one, with droplevel")
    if frame.index.nlevels > 1:
        frame = frame.reset_index()
    cells = frame.astype(object).where(frame.notna(), None).to_numpy()
    return {
        "index": [_cell(label) for label in frame.index],
        "index_names": [_cell(frame.index.name)],
        "columns": [_cell(label) for label in frame.columns],
        "data": [[_cell(cell) for cell in row] for row in cells],
    }


def _cell(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    is_number = isinstance(value, int) or isinstance(value, float) and math.isfinite(value)
    return value if is_number or value is None else str(value)


def _listed(matrix: Any, key: str) -> bytes:
    """A sparse matrix that is too large to hold with its zeros, as a list of transitions."""
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"{key}: its shape is {matrix.shape}; at this size it must be square")
    rows = zip(matrix.row.tolist(), matrix.col.tolist(), map(_cell, matrix.data), strict=True)
    columns = ["state", "next_state", "probability"]
    return json.dumps({"columns": columns, "data": list(rows)}).encode()


def _npy(table: Any, key: str) -> bytes:
    # pymdptoolbox also keeps sparse matrices in an array of objects.
    is_list = isinstance(table, list | tuple) or table.dtype == object and table.ndim == 1
    parts = list(table) if is_list else [table]
    if sum(math.prod(part.shape) for part in parts if _is_sparse(part)) > ENTRIES:
        raise InputError(f"{key}: with its zeros it is over the limit of {ENTRIES} numbers")
    parts = [part.toarray() if _is_sparse(part) else part for part in parts]
    npy = io.BytesIO()
    try:
        np.save(npy, np.asarray(parts if is_list else parts[0]).astype(float, casting="same_kind"))
    except (TypeError, ValueError) as error:
        raise InputError(f"{key}: it is no array of real numbers: {error}") from None
    return npy.getvalue()
