"""A real Slurm on loopback: one node, with a GPU that is only a device file."""

import getpass
import os
import secrets
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from support import wait_until, write

PATH = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
PROGRAMS = ("munged", "slurmctld", "slurmd", "sbatch", "srun", "squeue", "scontrol", "scancel")

CONFIG = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
MinJobAge=3600
KillWait=2
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs=8 RealMemory=64000 Features=quiet Gres=gpu:h100:1
PartitionName=usual Nodes=ALL Default=YES
PartitionName=cards Nodes=ALL
PartitionName=shared Nodes=ALL OverSubscribe=FORCE:2
PartitionName=unlisted Nodes=ALL Hidden=YES
"""


class Cluster:
    def __init__(self, folder):
        self.env = {"SLURM_CONF": str(folder / "slurm.conf"), "PATH": PATH}

    def ask(self, *command):
        done = subprocess.run(command, env=os.environ | self.env, capture_output=True, text=True)
        return done.stdout

    def jobs(self, folder):
        """Slurm's own records of the jobs that were sent from a folder, oldest first."""
        lines = self.ask("scontrol", "--oneliner", "show", "jobs").splitlines()
        own = [line for line in lines if f"WorkDir={folder} " in line]
        records = [dict(word.split("=", 1) for word in line.split() if "=" in word) for line in own]
        return sorted(records, key=lambda record: int(record["JobId"]))


def _free_ports():
    with (
        socket.create_server(("127.0.0.1", 0)) as one,
        socket.create_server(("127.0.0.1", 0)) as two,
    ):
        return one.getsockname()[1], two.getsockname()[1]


@contextmanager
def running():
    with ExitStack() as stack:
        # A socket's path must be short, which pytest's folders are not.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm")))
        cluster, host = Cluster(folder), socket.gethostname().partition(".")[0]
        facts = {"host": host, "user": getpass.getuser(), "ports": _free_ports()}
        write(folder / "slurm.conf", CONFIG.format(folder=folder, **facts))
        write(folder / "gres.conf", "Name=gpu Type=h100 File=/dev/null\n")
        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(secrets.token_bytes(64))

        def start(*command):
            log = stack.enter_context((folder / f"{command[0]}.log").open("w"))
            daemon = subprocess.Popen(command, env=os.environ | cluster.env, stdout=log, stderr=log)
            stack.enter_context(daemon)
            stack.callback(daemon.terminate)

        files = {"socket": "socket", "key-file": "key", "pid-file": "pid", "seed-file": "seed"}
        places = [f"--{option}={folder}/munge.{suffix}" for option, suffix in files.items()]
        start("munged", "--foreground", "--force", *places)
        wait_until((folder / "munge.socket").exists)
        start("slurmctld", "-D")
        start("slurmd", "-D")
        wait_until(lambda: cluster.ask("sinfo", "--noheader", "--format=%t").strip() == "idle")
        stack.callback(wait_until, lambda: not cluster.ask("squeue", "--noheader"))
        stack.callback(cluster.ask, "scancel", f"--user={facts['user']}")
        yield cluster
