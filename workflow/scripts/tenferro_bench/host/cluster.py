"""The resources to request from Slurm, and queries of its queue. The executor plugin submits."""

import os
import re
import subprocess
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from .. import console
from ..catalog.slurm import Slurm
from ..model.base import Stop, UserError
from ..model.task import Device

RESOURCES = {
    "slurm_partition": "partition",
    "slurm_account": "account",
    "qos": "qos",
    "constraint": "constraint",
    "gres": "gpu_type",
    "mem_mb": "memory",
    "runtime": "time",
    "cpus_per_task": "cpus",
}
"""Maps the executor's name for each resource to its key under `slurm` in the config."""

FAILED = {"BOOT_FAIL", "CANCELLED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY"}
FAILED |= {"PREEMPTED", "REVOKED", "SPECIAL_EXIT", "TIMEOUT"}

_CONFIG, _KEPT_CONFIG = "SLURM_CONF", "TENFERRO_BENCH_SLURM_CONF"
_COMMENT = "rule_allocate_wildcards_"
"""The executor gives a job this comment, followed by its wildcards."""

_LONGEST_CANCELLING_S = 300


@dataclass(frozen=True)
class Queued:
    id: str
    state: str
    name: str
    """Its wildcards, with _ between them and for each /."""
    is_ours: bool


def resources(slurm: Slurm, device: Device, cpus: int) -> dict[str, int | str]:
    wanted = {name: getattr(slurm, key) for name, key in RESOURCES.items()}
    wanted["cpus_per_task"] = slurm.cpus or cpus
    gpu = f"gpu:{slurm.gpu_type}:1" if slurm.gpu_type else "gpu:1"
    wanted["gres"] = gpu if device == "cuda" else None
    return {name: value for name, value in wanted.items() if value}


def describe(resources: Mapping[str, int | str]) -> str:
    words = {
        "slurm_partition": "the partition {}",
        "slurm_account": "the account {}",
        "qos": "the QoS {}",
        "constraint": "the constraint {}",
        "gres": "{}",
        "cpus_per_task": "{} CPU(s)",
        "mem_mb": "{} MiB",
        "runtime": "{} minutes",
    }
    place = [] if "slurm_partition" in resources else ["the default partition"]
    return ", ".join(
        place + [form.format(resources[n]) for n, form in words.items() if n in resources]
    )


def pass_on_its_config() -> None:
    """The executor drops Slurm's variables from a job, which then could not ask Slurm anything."""
    if path := os.environ.get(_CONFIG):
        os.environ[_KEPT_CONFIG] = path


def require_the_node_to_itself() -> None:
    """A partition's OverSubscribe overrides --exclusive. Call it in a job."""
    own, node = os.environ["SLURM_JOB_ID"], os.environ["SLURMD_NODENAME"]
    running = ["--all", "--noheader", "--states=running", f"--nodelist={node}", "--format=%A"]
    try:
        others = set(_ask("squeue", *running).split()) - {own}
        hidden = not others and _may_hide_others(own)
    except UserError as error:
        console.say(f"warning: whether this job has its node to itself is unknown: {error}")
        return
    if others or hidden:
        who = (
            f"Slurm job {min(others)} shares"
            if others
            else "A job that PrivateData hides may share"
        )
        raise Stop(
            f"{who} this node in spite of --exclusive, so no time is kept. "
            "Set `slurm.partition` to one whose OverSubscribe is not FORCE"
        )


def _may_hide_others(job: str) -> bool:
    partition = (
        "--partition=" + _ask("squeue", "--noheader", f"--jobs={job}", "--format=%P").strip()
    )
    shares = re.search(r"FORCE(?!:1\b)", _ask("sinfo", "--noheader", partition, "--format=%h"))
    return bool(shares and re.search(r"PrivateData *=.*jobs", _ask("scontrol", "show", "config")))


def cancel_leftovers() -> None:
    """A killed run's jobs stay in the queue. Call it with this folder's lock held."""
    if not (left := [job.id for job in jobs_of_this_folder()]):
        return
    console.say(f"Cancelling what a killed run left in Slurm's queue: job {', '.join(left)}")
    _ask("scancel", *left)
    deadline = time.monotonic() + _LONGEST_CANCELLING_S
    while jobs_of_this_folder():
        if time.monotonic() > deadline:
            raise Stop(f"Slurm has not ended job {', '.join(left)}; run again once it has")
        time.sleep(1)


def jobs_of_this_folder(*options: str) -> list[Queued]:
    return [job for job in users_jobs(*options) if job.is_ours]


def users_jobs(*options: str) -> list[Queued]:
    """Oldest first. By default, those that have not ended."""
    lines = _ask(
        "squeue", "--me", "--all", "--noheader", "--sort=i", "--format=%i|%T|%k|%Z", *options
    )
    records = (line.split("|", 3) for line in lines.splitlines())
    return [
        Queued(record[0], record[1], record[2].removeprefix(_COMMENT), _is_ours(*record[2:]))
        for record in records
        if len(record) == 4
    ]


def _is_ours(comment: str, folder: str) -> bool:
    return comment.startswith(_COMMENT) and Path(folder).resolve() == Path.cwd()


def ending_of(wildcards: Iterable[str]) -> str | None:
    """What Slurm says became of an allocation. None if it was never queued."""
    name = "_".join(wildcards).replace("/", "_")
    # An earlier job of the same name may still be listed, so the newest comes first.
    for job in reversed(jobs_of_this_folder("--states=all")):
        if job.name == name:
            log = f".snakemake/slurm_logs/rule_allocate/{name}/{job.id}.log"
            mend = " (`slurm.time` sets the limit)" if job.state == "TIMEOUT" else ""
            return f"Slurm job {job.id} ended as {job.state}{mend}; its log is {log}"
    return None


def _ask(*command: str) -> str:
    # The user's SQUEUE_ variables would filter or reshape the answer.
    env = {name: value for name, value in os.environ.items() if not name.startswith("SQUEUE_")}
    if _KEPT_CONFIG in env:
        env[_CONFIG] = env[_KEPT_CONFIG]
    try:
        done = subprocess.run(
            command, env=env, capture_output=True, text=True, errors="surrogateescape"
        )
    except FileNotFoundError:
        raise UserError(f"Slurm's {command[0]} is not on PATH; run this on a login node") from None
    if done.returncode:
        raise UserError(f"Slurm does not answer: {done.stderr.strip()}")
    return done.stdout
