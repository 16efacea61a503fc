"""`gtdmc submit` on a real one-node Slurm, which these tests start on loopback and then stop.

They need Debian's slurmctld, slurmd, slurm-client and munge, root, and the binary in $GTDMC.
"""

import json
import os
import socket
import subprocess
import time
from contextlib import ExitStack

import pytest

CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}
SlurmdSpoolDir={folder}
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
NodeName={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes={host} Default=YES State=UP
"""

# Every character that a shell, or sbatch's patterns, would act on.
AWKWARD = """it's a "$HOME" `id` %j; *"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def call(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def wait_for(condition):
    deadline = time.monotonic() + 240
    while not condition():
        assert time.monotonic() < deadline, call("squeue") + call("sinfo")
        time.sleep(0.1)


@pytest.fixture(scope="module", autouse=True)
def slurm(tmp_path_factory):
    folder, host = tmp_path_factory.mktemp("slurm"), socket.gethostname().split(".")[0]
    ports = [free_port(), free_port()]
    (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder, host=host, ports=ports))
    call("mungekey", f"--keyfile={folder}/munge.key")
    files = [f"--{name}-file={folder}/munge.{name}" for name in ["key", "pid", "seed"]]
    with pytest.MonkeyPatch.context() as environment, ExitStack() as daemons:
        environment.setenv("SLURM_CONF", str(folder / "slurm.conf"))

        def start(*command):
            daemon = daemons.enter_context(subprocess.Popen(command))
            daemons.callback(daemon.terminate)

        start("munged", "--foreground", "--force", f"--socket={folder}/munge.socket", *files)
        wait_for((folder / "munge.socket").exists)
        start("slurmctld", "-D")
        start("slurmd", "-D")
        wait_for(lambda: call("sinfo", "--noheader", "--format=%T").strip() == "idle")
        yield
        call("scancel", "--me")


class Run:
    """An experiment in a folder with an awkward name, and its report."""

    def __init__(self, parent, keys):
        self.folder = parent / AWKWARD
        self.folder.mkdir()
        self.experiment = [f"{AWKWARD}.toml", "--set", "algorithm.name='gtd'"]
        (self.folder / self.experiment[0]).write_text(f"model.name = 'garnet'\n{keys}")
        self.report = self.folder / f"{AWKWARD}.json"
        self.shards = self.folder / f"{AWKWARD}.json.shards"

    def gtdmc(self, command, *options):
        program = os.path.abspath(os.environ["GTDMC"])
        return call(program, command, *self.experiment, *options, cwd=self.folder)

    def submit(self, shards):
        return self.gtdmc("submit", f"--shards={shards}", "-o", self.report.name, "--", "--time=9")

    def assert_ends_as_one_run_would(self):
        wait_for(lambda: not call("squeue", "--noheader"))
        merged, whole = json.loads(self.report.read_text()), json.loads(self.gtdmc("run", "-o-"))
        assert {**merged, "timing": None} == {**whole, "timing": None}


def test_shards_merge_and_finished_ones_are_not_run_again(tmp_path):
    run = Run(tmp_path, "run = { trajectories = 1003, horizons = [10, 5000] }")
    assert "runs 3 of the 3 shards" in run.submit(3)
    run.assert_ends_as_one_run_would()

    for lost in [run.report, *run.shards.glob("1-of-3.json*")]:
        lost.unlink()
    written = (run.shards / "0-of-3.json").stat().st_mtime_ns
    assert "runs 1 of the 3 shards" in run.submit(3)
    run.assert_ends_as_one_run_would()
    assert (run.shards / "0-of-3.json").stat().st_mtime_ns == written


def test_a_requeued_and_then_resubmitted_shard_resumes(tmp_path):
    run = Run(tmp_path, "run = { trajectories = 8, horizons = [1000, 4e8] }")
    lock, log = run.shards / "0-of-1.json.lock", run.shards / "0.log"
    task = run.submit(1).split()[1] + "_0"
    wait_for(lock.exists)
    call("scontrol", "requeue", task)
    wait_for(lambda: "progress is saved" in log.read_text())
    wait_for(lambda: call("squeue", "--noheader", "--format=%T", f"--jobs={task}") == "PENDING\n")
    # Slurm holds a requeued job for two minutes, and kills one that restarts in the same second.
    call("scontrol", "update", f"jobid={task}", "starttime=now+5")
    wait_for(lambda: "resuming" in log.read_text())
    call("scancel", task)
    wait_for(lambda: not call("squeue", "--noheader"))
    assert not run.report.exists()

    run.submit(1)
    run.assert_ends_as_one_run_would()
    assert log.read_text().count("resuming") == 2
