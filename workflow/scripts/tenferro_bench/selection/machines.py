"""The machine behind a lane: this one, or whichever node a cluster will give the job."""

from ..build.results import Failure
from ..catalog.config import Hardware
from ..catalog.slurm import Slurm
from ..host.cards import chosen_card
from ..host.identity import near_its_card, this_host, with_card
from ..measure.specs import Machine, NodeSpec, WorkerSpec
from ..model.base import Unavailable, UserError
from ..model.fingerprint import fingerprint
from ..model.run import Host
from ..model.task import Device

_ANY_NUMBER_OF_CPUS = 1 << 16


def this_machine(host: Host, device: Device, *, own_cpus: bool, node: bool = False) -> Machine:
    """With `own_cpus`, the user has chosen the CPUs and their order."""
    if device == "cpu":
        return Machine(host=host)
    try:
        found = with_card(host, chosen_card(), node=node)
        return Machine(host=found if own_cpus else near_its_card(found), device=device)
    except Unavailable as error:
        return Machine(host=with_card(host, None), device=device, failure=Failure.of(error))


def some_node(slurm: Slurm, device: Device, node: NodeSpec) -> Machine:
    """Stands for a node that the cluster has yet to choose.

    No stored row has this host's key. Only the job, on its node, can tell which rows are lacking.
    """
    key = fingerprint(slurm.partition, slurm.constraint, slurm.gpu_type, slurm.cpus, device, node)
    unknown = Host(
        key=key,
        hostname="",
        os="",
        arch="",
        cpu="",
        logical_cpus=_ANY_NUMBER_OF_CPUS,
        memory_bytes=0,
        usable_cpus=_ANY_NUMBER_OF_CPUS,
        cpu_mask=None,
    )
    return Machine(host=unknown, device=device, node=node)


def as_found(spec: WorkerSpec) -> WorkerSpec:
    """The spec with the adapter that compiled and, on a cluster, with the node that was given."""
    if not (node := spec.machine.node):
        return spec.as_built()
    host = this_host(node.cpus, node.machine, node=True)
    machine = this_machine(host, spec.machine.device, own_cpus=bool(node.cpus), node=True)
    machine = machine.model_copy(update={"allocated": True})
    check_hardware(spec.profile, node.hardware, machine)
    if (usable := machine.host.usable_cpus) < spec.lane.threads:
        reason = f"{spec.lane.threads} threads were asked for, and Slurm gave {usable} CPU(s)"
        machine = machine.model_copy(
            update={"failure": Failure(status="unavailable", reason=reason)}
        )
    lane = spec.lane.model_copy(update={"host": machine.host.key})
    return spec.model_copy(update={"machine": machine, "lane": lane}).as_built()


def check_hardware(profile: str, wanted: Hardware | None, machine: Machine) -> None:
    """A missing card is no error here: its rows will say that they are unavailable."""
    if not wanted or machine.node:
        return
    host, card = machine.host, machine.host.card
    fits = wanted.cpu.lower() in host.cpu.lower() and wanted.arch in ("", host.arch)
    if not fits or (card and wanted.gpu.lower() not in card.name.lower()):
        asked = " ".join(filter(None, [wanted.cpu, wanted.arch, wanted.gpu]))
        found = " ".join([host.cpu, host.arch, *([card.name] if card else [])])
        raise UserError(
            f"the profile {profile} is for {asked}, and this machine is {found}; "
            "use the profile local, or add one"
        )
