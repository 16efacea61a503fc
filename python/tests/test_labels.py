"""Tables with labels, from memory and as pandas, SciPy and openpyxl really save them."""

import re

import numpy as np
import pandas
import pytest
import scipy.io
import scipy.sparse

import gtdmc

NAMES = ["wet", "dry", "icy", "foggy"]
P = pandas.DataFrame(np.random.default_rng(0).dirichlet(np.ones(4), 4), NAMES, NAMES)
R = pandas.Series([1.5, -2.0, 0.25, 4.0], NAMES)
VALUE = np.linalg.solve(np.eye(4) - 0.9 * P.to_numpy(), R.to_numpy())
RUN = {"trajectories": 100, "horizons": [10], "deltas": [0.5]}


def report(**model):
    return gtdmc.run({"model": {"gamma": 0.9, **model}, "run": RUN})


def problem(**model):
    return report(**model).to_dict()["cases"][0]["problem"]


def test_frames_and_series_are_joined_by_their_labels(untimed):
    found = report(transitions=P.sort_index(axis=1), rewards=R.sort_index(), start="icy")
    assert found.to_dict()["cases"][0]["problem"]["states"] == NAMES
    np.testing.assert_allclose(found.to_dict()["cases"][0]["problem"]["value"], VALUE, rtol=1e-12)
    assert untimed(gtdmc.run(found.to_dict()["experiment"])) == untimed(found)
    with pytest.raises(gtdmc.InputError, match="model.rewards.*`snowy`"):
        problem(transitions=P, rewards=R.rename({"icy": "snowy"}))


def test_a_frame_with_default_labels_is_its_array():
    p, features = P.to_numpy(), np.array([[0, 1.5], [1, 0.5], [2, -1], [3, 0.25]])
    wanted = problem(transitions=p, rewards=R.to_numpy(), features=features)
    tables = {"rewards": R.reset_index(drop=True), "features": pandas.DataFrame(features)}
    assert problem(transitions=pandas.DataFrame(p), **tables) == wanted


def test_words_beside_an_array_need_the_states_names():
    tables = {"transitions": P.to_numpy(), "rewards": R.sort_index()}
    with pytest.raises(gtdmc.InputError, match="`dry`.*state_names"):
        problem(**tables)
    for names in [NAMES, np.array(NAMES), P.index]:
        np.testing.assert_allclose(problem(**tables, state_names=names)["value"], VALUE, rtol=1e-12)


@pytest.mark.filterwarnings("ignore:.*totals")
def test_a_long_log_is_its_cross_tabulation():
    walk = np.random.default_rng(1).choice(NAMES, 6000)
    log = pandas.DataFrame({"from": walk[:-1], "to": walk[1:]})
    shares = pandas.crosstab(log["from"], log["to"], normalize="index")
    value = np.linalg.solve(np.eye(4) - 0.9 * shares.to_numpy(), R[shares.index].to_numpy())
    counts = log.value_counts()
    for table in [log, counts, pandas.crosstab(log["from"], log["to"], margins=True)]:
        found = problem(transitions=table, rewards=R, normalize=True)
        found = pandas.Series(found["value"], found["states"])
        np.testing.assert_allclose(found[shares.index], value, rtol=1e-12)


@pytest.mark.parametrize("orient", ["columns", "index", "split", "table", "records", "values"])
def test_pandas_json(tmp_path, orient):
    P.to_json(tmp_path / "p.json", orient=orient, double_precision=15)
    rewards = R.to_numpy() if orient == "values" else tmp_path / "r.json"
    R.sort_index().to_json(tmp_path / "r.json")
    found = problem(file=tmp_path / "p.json", rewards=rewards)
    np.testing.assert_allclose(found["value"], VALUE, rtol=1e-12)


def test_a_workbook_with_several_sheets(tmp_path):
    with pandas.ExcelWriter(tmp_path / "m.xlsx") as book:
        R.sort_index().to_excel(book, sheet_name="pay")
        P.to_excel(book, sheet_name="moves", startrow=3, startcol=2)
    rewards = {"file": tmp_path / "m.xlsx", "sheet": "pay"}
    found = problem(file=tmp_path / "m.xlsx", sheet="moves", rewards=rewards)
    np.testing.assert_allclose(found["value"], VALUE, rtol=1e-12)
    with pytest.raises(gtdmc.InputError, match="pay, moves.*sheet ="):
        problem(file=tmp_path / "m.xlsx")


@pytest.mark.parametrize("kind", ["csr_array", "csc_array", "coo_array", "csr_matrix"])
def test_sparse_arrays_in_memory_and_saved(tmp_path, kind):
    p = np.array([[0, 0.25, 0.75], [0, 0, 1], [0.5, 0.5, 0]])
    sparse, r = getattr(scipy.sparse, kind), [1, 2, 4]
    scipy.sparse.save_npz(tmp_path / "p.npz", sparse(p))
    wanted = problem(transitions=p, rewards=r)
    assert problem(transitions=sparse(p), rewards=r) == wanted
    assert problem(file=tmp_path / "p.npz", rewards=r) == wanted
    assert problem(transitions=[sparse(p), sparse(p)], rewards=r)["value"] == wanted["value"]
    with pytest.raises(gtdmc.InputError, match="limit"):
        problem(transitions=p, features=sparse((10**6, 10**6)))


def test_a_sparse_chain_that_is_too_large_to_hold_with_its_zeros(tmp_path):
    n = 12_000
    onward = scipy.sparse.diags_array([0.5, 0.25, 0.25], offsets=[0, 1, 1 - n], shape=(n, n))
    p = scipy.sparse.csr_array(onward / onward.sum(axis=1)[:, None])
    scipy.sparse.save_npz(tmp_path / "p.npz", p)
    keys = {"rewards": np.arange(n) % 7, "features": {"kind": "aggregation", "groups": 2}}
    found = problem(transitions=p, **keys)
    assert found == problem(file=tmp_path / "p.npz", **keys)
    value = np.array(found["value"])
    np.testing.assert_allclose(value, keys["rewards"] + 0.9 * (p @ value), rtol=1e-9)


@pytest.mark.filterwarnings("ignore:.*-inf")
def test_quantecons_two_forms_and_an_infeasible_action(tmp_path, untimed):
    q = np.array([[[0.5, 0.5], [0, 1]], [[0, 1], [0.5, 0.5]]])
    r = np.array([[5, 10], [-1, -np.inf]])
    np.savez(tmp_path / "a.npz", Q=q, R=r, beta=0.5)
    pairs = {"s_indices": [0, 0, 1], "a_indices": [0, 1, 0]}
    np.savez(tmp_path / "b.npz", Q=q.reshape(4, 2)[:3], R=r.ravel()[:3], beta=0.5, **pairs)
    memory = {"transitions": q, "rewards": r, "gamma": 0.5, "layout": "state-first"}
    for model in [{"file": tmp_path / "a.npz"}, {"file": tmp_path / "b.npz"}, memory]:
        found = gtdmc.run({"model": model, "run": RUN})
        # V(1) = -1 + V(1) / 2, and V(0) = 7.5 + (V(0) / 4 + 3 V(1) / 4) / 2.
        assert found.to_dict()["cases"][0]["problem"]["value"] == pytest.approx([54 / 7, -2])
        assert untimed(gtdmc.run(found.to_dict()["experiment"])) == untimed(found)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_the_line_that_a_refusal_gives_converts_the_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scipy.io.savemat("m.mat", {"P": scipy.sparse.csc_array(P.to_numpy())})
    scipy.io.mmwrite("m.mtx", scipy.sparse.coo_array(P.to_numpy()))
    P.to_pickle("m.pkl")
    for name in ["m.mat", "m.mtx", "m.pkl"]:
        with pytest.raises(gtdmc.InputError, match="convert it in Python") as refusal:
            problem(file=name)
        line = str(refusal.value).split("in Python with ")[1]
        exec(line, {"numpy": np, "scipy": scipy, "pandas": pandas})
        found = problem(file=re.search(r'"((model|table).*?)"', line)[1], rewards=R.to_numpy())
        np.testing.assert_allclose(found["value"], VALUE, rtol=1e-12)
