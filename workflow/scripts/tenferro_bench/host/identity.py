"""This machine: what it is, and which CPUs a worker gets."""

import os
import platform
import secrets
import subprocess
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib.metadata import distributions

import psutil

from ..model.base import UserError
from ..model.fingerprint import fingerprint
from ..model.places import cache, draft_of, write_atomically
from ..model.run import Card, Host
from . import system
from .settings import settings_of


def this_host(
    cpus: Sequence[int] | None = None, name: str | None = None, *, node: bool = False
) -> Host:
    """`cpus` is the user's choice of CPUs, in the order to use them. `name` is the user's name for
    the machine.

    A cluster's `node` shares its key with the others of its kind, so that a job can resume on any.
    """
    allowed = system.allowed_cpus()
    if cpus and allowed is None:
        raise UserError("cpus: this system cannot pin a process to CPUs; remove the key")
    if cpus and allowed and not set(cpus) <= set(allowed):
        raise UserError(f"cpus: this process may use only CPUs {', '.join(map(str, allowed))}")
    mask = allowed and best_first({cpu: system.place_of(cpu) for cpu in allowed})
    if cpus:
        mask = tuple(dict.fromkeys(cpus))
    logical = os.cpu_count() or 1
    usable = min(len(mask) if mask else logical, system.cpu_quota() or logical)
    hostname = platform.node() if node else name or _first_name()
    os_name, cpu = _os_name(), _cpu_name()
    return Host(
        key=fingerprint(
            secret(name), None if node else hostname, os_name, cpu, logical, usable, mask
        ),
        hostname=hostname,
        os=os_name,
        arch=platform.machine(),
        cpu=cpu,
        logical_cpus=logical,
        memory_bytes=psutil.virtual_memory().total,
        usable_cpus=usable,
        cpu_mask=mask,
        own_cores=_own_cores(mask or ()),
        settings=settings_of(mask),
    )


def with_card(host: Host, card: Card | None, *, node: bool = False) -> Host:
    """The host of rows on a GPU. It never shares a key with the bare host, even with no card."""
    unkeyed = {"numa_node", "exclusive", *(["uuid"] if node else [])}
    identity = card and card.model_dump(exclude=unkeyed)
    return host.model_copy(update={"key": fingerprint(host.key, identity), "card": card})


def with_its_packages(host: Host) -> Host:
    """The host of a run that takes this interpreter's libraries, and so depends on them all."""
    packages = sorted({f"{each.name} {each.version}" for each in distributions()})
    return host.model_copy(update={"key": fingerprint(host.key, packages)})


def near_its_card(host: Host) -> Host:
    """With the CPUs of the card's NUMA node first. From another, transfers cross the sockets."""
    if not (host.cpu_mask and host.card):
        return host
    near = f"node{host.card.numa_node}"
    mask = tuple(sorted(host.cpu_mask, key=lambda cpu: system.place_of(cpu)[0] != near))
    return host.model_copy(update={"cpu_mask": mask, "own_cores": _own_cores(mask)})


def _own_cores(mask: Sequence[int]) -> int | None:
    cores = list(map(system.place_of, mask))
    return next((at for at, core in enumerate(cores) if core in cores[:at]), None)


def best_first(places: Mapping[int, tuple[str, str]]) -> tuple[int, ...]:
    """Orders CPUs, given each one's node and core: distinct cores first, the largest node first.

    CPU 0 comes late, because it takes the most interrupts.
    """
    node_sizes = Counter(node for node, _ in places.values())
    siblings = Counter[tuple[str, str]]()
    ranks = {}
    for cpu, place in sorted(places.items()):
        ranks[cpu] = (siblings[place], -node_sizes[place[0]], place[0], cpu == 0, cpu)
        siblings[place] += 1
    return tuple(sorted(places, key=ranks.__getitem__))


def secret(name: str | None) -> str:
    """What no stored file holds: the user's name for the machine, or else a random token.

    Machines made from one image share their name and their machine-id, but not the token.
    """
    return name or _kept("host-token", secrets.token_hex(16))


def _first_name() -> str:
    """The host name as it was first seen, since a laptop's name changes with its network.

    It is kept per machine id, since several machines can share a cache.
    """
    return _kept(f"host-name-{fingerprint(system.machine_id())}", platform.node())


def _kept(name: str, first: str) -> str:
    path = cache() / name
    if not path.exists():
        draft = draft_of(path)
        write_atomically(draft, first)
        with suppress(FileExistsError):  # Another run was first.
            path.hardlink_to(draft)
        draft.unlink()
    return path.read_text(encoding="utf-8")


def _os_name() -> str:
    if mac_version := platform.mac_ver()[0]:
        return f"macOS {mac_version}"
    return " ".join([platform.system(), platform.release(), *platform.libc_ver()]).strip()


def _cpu_name() -> str:
    if sys.platform == "darwin":
        command = ["/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string"]
        return subprocess.run(command, capture_output=True, text=True).stdout.strip()
    return system.cpu_model() or platform.machine()
