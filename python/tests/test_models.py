"""Models from memory."""

import json
import re
from pathlib import Path
from types import SimpleNamespace

import gymnasium
import numpy as np
import pandas
import pytest

import gtdmc

RUN = {"trajectories": 100, "horizons": [10], "deltas": [0.5]}


def random_mdp(states, actions):
    rng = np.random.default_rng(0)
    return rng.dirichlet(np.ones(states), (states, actions)), rng.normal(size=(states, actions))


def case(model):
    return gtdmc.run({"model": {"gamma": 0.9, **model}, "run": RUN}).to_dict()["cases"][0]


def test_arrays_give_what_numpy_solves():
    p, r = random_mdp(5, 2)
    value = np.linalg.solve(np.eye(5) - 0.9 * p.mean(1), r.mean(1))
    for transitions in [p, np.asfortranarray(p), p.swapaxes(0, 1), list(p.swapaxes(0, 1))]:
        found = case({"transitions": transitions, "rewards": r})
        np.testing.assert_allclose(found["problem"]["value"], value, rtol=1e-12)
        assert found == case({"transitions": p.tolist(), "rewards": r.tolist()})


def test_files_that_numpy_and_pandas_save(tmp_path):
    p, r = random_mdp(5, 2)
    features = np.random.default_rng(1).normal(size=(5, 3))
    wanted = case({"transitions": p, "rewards": r, "features": features})
    np.savez_compressed(tmp_path / "m.npz", P=p.swapaxes(0, 1), R=np.asfortranarray(r))
    np.save(tmp_path / "f.npy", features)
    np.savetxt(tmp_path / "f.txt", features, header="three features")
    pandas.DataFrame(features).to_csv(tmp_path / "f.csv")
    for name in ["f.npy", "f.txt", "f.csv"]:
        assert case({"file": tmp_path / "m.npz", "features": tmp_path / name}) == wanted


def test_a_cube_is_never_guessed():
    p, r = random_mdp(3, 3)
    for transitions in [p, list(p)]:
        with pytest.raises(gtdmc.InputError, match="layout"):
            case({"transitions": transitions, "rewards": r})
    said = case({"transitions": p.swapaxes(0, 1), "rewards": r, "layout": "action-first"})
    assert said == case({"transitions": p.tolist(), "rewards": r})


def test_numpy_values_go_anywhere_and_the_report_runs_again(untimed):
    p, r = random_mdp(4, 2)
    report = gtdmc.run(
        {
            "model": {"gamma": np.float64(0.5), "transitions": p, "target": np.array([0, 1, 1, 0])},
            "algorithm": {"radius_x": np.inf, "x0": np.ones(4)},
            "run": {**RUN, "horizons": np.logspace(1, 2, 2), "seed": np.int64(3)},
            "sweep": {"algorithm.step.scale": np.array([0.1, 0.2]), "model.rewards": [r, 2 * r]},
        }
    )
    values = [case["problem"]["value"] for case in report.to_dict()["cases"]]
    np.testing.assert_allclose(values[3], 2 * np.array(values[0]))
    assert untimed(gtdmc.run(report.to_dict()["experiment"])) == untimed(report)


@pytest.mark.parametrize("table", [{1.0}, np.array([[1j]]), [np.ones(1), np.ones(2)]])
def test_what_is_no_table_is_refused_by_its_key(table):
    with pytest.raises(gtdmc.InputError, match="model.transitions"):
        case({"transitions": table})


@pytest.mark.filterwarnings("ignore:.*singular")
@pytest.mark.parametrize(
    ("name", "start_value"),
    [
        ("FrozenLake-v1", 0.012356137325),
        ("CliffWalking-v1", -1072.236027),
        ("CliffWalkingSlippery-v1", -1072.236027),
        ("Taxi-v4", -384.804037),
    ],
)
def test_gymnasium_environments_have_their_values(name, start_value):
    model = gtdmc.from_gymnasium(gymnasium.make(name), gamma=0.99)
    assert model["start"] @ case(model)["problem"]["value"] == pytest.approx(start_value, rel=1e-8)


def test_what_changes_an_environment_but_not_its_table_is_refused():
    with pytest.raises(gtdmc.InputError, match="fickle_passenger"):
        gtdmc.from_gymnasium(gymnasium.make("Taxi-v4", fickle_passenger=True))
    with pytest.raises(gtdmc.InputError, match="TransformReward"):
        gtdmc.from_gymnasium(gymnasium.wrappers.TransformReward(gymnasium.make("Taxi-v4"), abs))


def test_only_wrappers_that_are_known_to_be_harmless_are_looked_through():
    class TimeLimit(gymnasium.Wrapper):
        """Not Gymnasium's own, whatever its name."""

    lake = gymnasium.make("FrozenLake-v1")
    for wrapper in [gymnasium.wrappers.NormalizeReward, TimeLimit]:
        with pytest.raises(gtdmc.InputError, match=f"{wrapper.__name__} may change"):
            gtdmc.from_gymnasium(wrapper(lake))
    counted = gtdmc.from_gymnasium(gymnasium.wrappers.RecordEpisodeStatistics(lake))
    plain = gtdmc.from_gymnasium(lake.unwrapped)
    assert np.array_equal(counted["transition_list"], plain["transition_list"])


def test_the_manuals_line_saves_numpy_rewards_whole(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/model.md").read_text()
    line = re.search(r"`(json\.dump\(.*?\))`", manual)[1]
    table = {0: {0: [(1.0, np.int64(0), np.float32(0.75), np.False_)]}}
    env = SimpleNamespace(unwrapped=SimpleNamespace(P=table))
    with open(tmp_path / "P.json", "w") as file:
        exec(line, {"json": json, "env": env, "file": file})
    assert case({"file": tmp_path / "P.json", "gamma": 0.5})["problem"]["value"] == [1.5]


def test_an_environment_with_no_table_is_refused():
    with pytest.raises(gtdmc.InputError, match="CartPole"):
        gtdmc.from_gymnasium(gymnasium.make("CartPole-v1"))
