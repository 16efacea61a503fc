import _thread
import signal
import threading

import pytest

import gtdmc

# In 20 small steps from 0, TD need not come halfway to the solution.
FALSE = {
    "algorithm": {"name": "td", "step": {"scale": 0.1, "power": 0}},
    "claims": {"half": {"measure": "distance", "bound": "norm(x_star) / 2"}},
    "run": {"trajectories": 200, "horizons": [20], "deltas": [0.1]},
}


def test_a_finding_is_the_commands(tmp_path, command, untimed):
    found = gtdmc.refute(FALSE, candidates=150, output=tmp_path / "w.toml")
    assert found.refuted and found.quotient > 1 and "REFUTED" in str(found)
    assert (tmp_path / "w.toml").read_text() == found.toml
    again = command("run", "w.toml", "-o", "-", status=3)
    assert untimed(again.stdout) == untimed(found.report)
    [result] = found.report.to_dict()["cases"][0]["horizons"][0]["claims"]
    assert found.quotient == pytest.approx(result["measured"] / result["value"])


def test_a_true_bound_is_not_refuted():
    found = gtdmc.refute({"run": FALSE["run"]}, claim="poisson", candidates=150, threads=1)
    assert not found.refuted and 0 < found.quotient < 1 and "proves nothing" in str(found)


def test_bad_input_is_named():
    with pytest.raises(gtdmc.InputError, match="did you mean `half`"):
        gtdmc.refute(FALSE, claim="hal")
    with pytest.raises(gtdmc.InputError, match="candidates is -1"):
        gtdmc.refute(FALSE, candidates=-1)


def test_ctrl_c_writes_the_worst_so_far(tmp_path, command, capsys):
    # A shell's background job starts with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        gtdmc.refute(FALSE, candidates=10**6, output=tmp_path / "w.toml")
    assert "worst quotient" in capsys.readouterr().err
    command("run", "w.toml", status=3)
