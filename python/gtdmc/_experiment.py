"""An experiment as Python holds it, into what the library reads."""

import json
import math
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._native import InputError
from ._tables import is_table, table_of

Experiment = str | os.PathLike[str] | Mapping[str, Any]
# A path, or JSON with the arrays that it refers to. Either can be sent to another process.
Source = str | tuple[str, list[bytes]]
# Gymnasium's wrappers that change no reward, action or transition.
HARMLESS_WRAPPERS = {
    "Autoreset",
    "FlattenObservation",
    "HumanRendering",
    "OrderEnforcing",
    "PassiveEnvChecker",
    "RecordEpisodeStatistics",
    "RecordVideo",
    "RenderCollection",
    "TimeLimit",
}
WRAPPER_MODULES = ("gymnasium.wrappers", "gym.wrappers")


def source_of(experiment: Experiment) -> Source:
    if isinstance(experiment, str | os.PathLike):
        return os.fspath(experiment)
    if not isinstance(experiment, Mapping):
        raise InputError(f"the experiment is a {type(experiment).__name__}; give a path or a dict")
    arrays: list[bytes] = []
    return json.dumps(_plain(experiment, "", arrays)), arrays


def _plain(value: Any, key: str, arrays: list[bytes]) -> Any:
    """The value at a dotted key as JSON can hold it. A model's arrays go to `arrays`."""
    is_list = (
        isinstance(value, list | tuple | range) or isinstance(value, np.ndarray) and value.ndim
    )
    if isinstance(value, Mapping):
        return {k: _plain(v, f"{key}.{k}".lstrip("."), arrays) for k, v in value.items()}
    if is_list and key.startswith("sweep."):
        return [_plain(entry, key.removeprefix("sweep."), arrays) for entry in value]
    if key.endswith("_names") and hasattr(value, "tolist"):
        return value.tolist()
    if key.startswith("model.") and is_table(value):
        return table_of(value, key, arrays)
    if is_list:
        return [_plain(entry, key, arrays) for entry in value]
    if isinstance(value, np.ndarray | np.generic):
        value = value.item()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if value is None or isinstance(value, str | int | float):
        return value
    kind = type(value).__name__
    raise InputError(f"{key}: it is a {kind}; it must be a number, text, a list or a NumPy array")


def from_gymnasium(env: Any, **keys: Any) -> dict[str, Any]:
    """The `model` of a tabular Gymnasium environment, with any other keys, such as `gamma=0.9`.

    It takes the transitions and the start from the environment. A time limit is not part of them.
    """
    layer, env = env, env.unwrapped
    while layer is not env:
        kind = type(layer)
        if kind.__name__ not in HARMLESS_WRAPPERS or not kind.__module__.startswith(
            WRAPPER_MODULES
        ):
            raise InputError(
                f"{kind.__name__} may change the process, but not its table `P`; "
                "pass env.unwrapped if you mean the task without it"
            )
        layer = getattr(layer, "env", env)
    if getattr(env, "fickle_passenger", False):
        raise InputError("fickle_passenger changes the process, but not its table `P`")
    if not hasattr(env, "P"):
        raise InputError(f"{type(env).__name__} has no table of transitions, `P`")
    rows = [
        (state, action, next_state, probability, reward, done)
        for state, actions in env.P.items()
        for action, outcomes in actions.items()
        for probability, next_state, reward, done in outcomes
    ]
    start = {"start": env.initial_state_distrib} if hasattr(env, "initial_state_distrib") else {}
    return {"transition_list": np.array(rows, dtype=float), **start, **keys}
