"""A raw run: what one job saw. docs/storage.md describes it on disk."""

from datetime import UTC, datetime
from typing import Final, Literal, Self

from pydantic import ConfigDict, Field, PositiveFloat, PositiveInt, model_validator

from .base import Record
from .listing import Listing
from .task import Device, RowKey, Task

FORMAT: Final = 2

_THREAD_VARIABLES = (
    "BLIS_NUM_THREADS",
    "JULIA_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "PJRT_NPROC",
    "RAYON_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)

NO_ADAPTER_FITS = "no adapter fits this source"
HUNG = "the worker hung"
"""How the reason of a row begins whose time limit ran out."""

Status = Literal["ok", "failed", "unsupported", "unavailable"]


def timestamp() -> str:
    """Now, in a form that sorts by time."""
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def usual_variables(threads: int) -> dict[str, str]:
    """What the harness gives every worker, unless the config's `env` says otherwise."""
    return {"LC_ALL": "C", "OMP_DYNAMIC": "FALSE"} | dict.fromkeys(_THREAD_VARIABLES, str(threads))


class Card(Record):
    """A GPU, as NVML describes it. A figure that the card does not give is None."""

    name: str
    uuid: str
    driver: str
    cuda: str
    """The newest CUDA that the driver serves."""
    memory_bytes: int | None = None
    cores: int | None = None
    bus_bits: int | None = None
    most_sm_mhz: int | None = None
    most_memory_mhz: int | None = None
    power_limit_mw: int | None = None
    numa_node: int | None = None
    exclusive: bool = False
    """Whether only one process at a time may open it."""


class CardState(Record):
    """How a card was as a round's batches ended."""

    sm_mhz: int | None = None
    memory_mhz: int | None = None
    celsius: int | None = None
    throttled: tuple[str, ...] = ()
    """What held its clocks down, as the batches began or ended."""
    other_processes: int | None = None
    throttle_unknown: bool = False


class HostSettings(Record):
    """Those of the system that change a time. One that it does not show is None."""

    governor: str | None = None
    boost: bool | None = None
    huge_pages: str | None = None

    def describe(self) -> str:
        boost = None if self.boost is None else "on" if self.boost else "off"
        named = {"governor": self.governor, "boost": boost, "huge pages": self.huge_pages}
        return ", ".join(f"{name} {value or 'not visible'}" for name, value in named.items())


class Host(Record):
    key: str
    hostname: str
    os: str
    arch: str
    cpu: str
    logical_cpus: int
    memory_bytes: int
    usable_cpus: int
    cpu_mask: tuple[int, ...] | None
    """The CPUs to pin to, best first. None where the system has no masks."""
    own_cores: int | None = None
    """How many of those come before the first that shares a core with an earlier one."""
    card: Card | None = None
    """Only for rows on a GPU."""
    settings: HostSettings | None = None


class Source(Record):
    """A source of tenferro, or of another repository with benches, resolved."""

    origin: str
    release: str | None = None
    commit: str | None = None
    edits: str | None = None
    """The git tree that holds the uncommitted edits, if there are any."""
    depth: int | None = None
    """How many commits lead up to this one. A shallow clone cannot tell."""
    committed: int | None = None
    """When, in seconds since 1970."""
    name: str | None = None
    """For a bench: the last part of its repository's URL or path."""

    @property
    def label(self) -> str:
        """As it stands in a path."""
        commit = str(self.commit)[:12]
        return self.release or (f"{commit}+{self.edits[:8]}" if self.edits else commit)

    def describe(self) -> str:
        commit = self.commit and f"commit {self.commit[:12]}"
        if self.release:
            return f"{self.release} ({commit})" if commit else self.release
        return f"{commit} with uncommitted edits" if self.edits else str(commit)


class Build(Record):
    """How a worker was compiled. A build that failed has no lock."""

    key: str
    source: Source
    features: tuple[str, ...]
    default_features: bool = True
    """A bench may be built without them."""
    optimised: bool
    flags: tuple[str, ...] = ()
    patches: tuple[str, ...] = ()
    rustc: str | None = None
    linker: str | None = None
    """The one that the user's cargo config names, if it names one."""
    lock: str | None = None
    adapter: str | None = None
    bench: str | None = None
    """PACKAGE/TARGET, for a repository's own bench, which has no adapter."""
    broken: dict[str, str] = Field(default_factory=dict)
    """By family of operations, the compiler's message that kept it out of the worker."""


class Hello(Record):
    """What a worker says of itself."""

    model_config = ConfigDict(extra="ignore")

    protocol: Literal[1]
    library: str
    version: str
    build: str | None = None
    routes: tuple[str, ...] = ()
    views: bool = False
    threads: int | None = None
    provider: str | None = None
    layout: Literal["col_major_contiguous", "row_major_contiguous"] | None = None
    notes: tuple[str, ...] = ()


class Metrics(Record):
    """What a case cost a process that ran nothing else. A figure that cannot be had is None."""

    compile_ns: int
    host_bytes: int | None = None
    device_bytes: int | None = None
    watts: float | None = None
    power_from: str = ""
    """The counter behind `watts`, or why there is none."""


Probes = tuple[PositiveInt, PositiveInt]
"""The probe's time in ns just before a batch, and just after it."""


class LongBatch(Record):
    """Enough calls to hold a cost that comes seldom."""

    calls: PositiveInt
    ns: PositiveInt
    probes_ns: Probes | None = None
    typical_ns: PositiveFloat | None = None
    """A call's time in its median lap, if the worker timed it in laps."""

    @property
    def call_ns(self) -> float:
        return self.ns / self.calls


class Round(Record):
    """One row's batches in one process, with what the harness saw meanwhile."""

    batch_ns: tuple[PositiveInt, ...]
    wall_ns: int
    cpu_ns: int
    page_faults: int | None = None
    calls_made: int | None = None
    """The calls over which the faults were counted, warming calls included."""
    threads: int | None = None
    """As the worker reported them."""
    thread_masks: tuple[tuple[int, ...], ...] | None = None
    """The allowed CPUs of each of the worker's threads."""
    memcpy_ns: int | None = None
    """For a permutation: a plain copy of as many bytes, timed straight afterwards."""
    card: CardState | None = None
    metrics: Metrics | None = None
    tf32: bool | None = None
    """The precision mode, as a worker on a GPU reported it."""
    first_ns: int | None = None
    """The priming call, which is the first on these inputs."""
    long_batches: tuple[LongBatch, ...] = ()
    probes_ns: tuple[Probes, ...] = ()
    """For each batch. A comparison takes none."""
    pair: tuple[int, int] | None = None
    """The numbers of its round and of its group, if it took turns with other backends."""


class Goal(Record):
    """When a paired run stops."""

    precision: float
    """Each ratio's interval should reach no further than this share to either side."""
    budget_s: float | None = None

    def further_s(self, first_s: float, share: float = 1) -> float:
        """The time for further rounds, in this share of a job whose first rounds took `first_s`."""
        return self.budget_s * share if self.budget_s else max(60 * share, 2 * first_s)


class PairedJob(Record):
    id: str
    goal: Goal


class Allocation(Record):
    """What one step of a call asked of the allocator."""

    step: str
    count: int
    bytes: int
    output_bytes: int


class Throughput(Record):
    """What a bench says that one call gets through."""

    amount: int
    unit: Literal["bits", "bytes", "elements"]


class Peaks(Record):
    """The most that one CPU did on the harness's own kernels, or a card's rating."""

    flops_per_ns: float
    """In double precision."""
    bytes_per_ns: dict[int, float]
    """By the size of the working set."""
    fault_ns: float | None = None
    """What the first write to a fresh page of the usual size costs."""


class Surroundings(Record):
    """The rest of the host, at a moment between rounds."""

    other_cpus: float
    """How many CPUs other programs kept busy."""
    on_battery: bool

    def is_busy(self, logical_cpus: int) -> bool:
        return self.other_cpus >= max(0.5, logical_cpus / 10)


class Row(Record):
    key: RowKey
    task: Task
    status: Status
    reason: str = ""
    calls: int = 0
    hold: int = 0
    error: float | None = None
    """The largest relative error that the checks found."""
    rounds: tuple[Round, ...] = ()
    timed_ns: int = 0
    """All time inside the worker's clock, calibration and warm-ups included."""
    flops: int | None = None
    traffic_bytes: int | None = None
    """What one call must do, where that is a fair measure of it."""
    least_flops: int = 0
    least_bytes: int = 0
    """Lower bounds on the work of one call. A time too short for them shows skipped work."""
    allocations: tuple[Allocation, ...] = ()
    throughput: Throughput | None = None
    spent_ns: int = 0
    """The job's time on it, inputs and checks included."""
    case: Listing | None = None
    """The case that it was measured for. A report may show the row under another id."""
    best_probe_ns: PositiveInt | None = None
    """The probe's time on a quiet core of this host, as far as the job knew it."""
    paired: PairedJob | None = None
    note: str = ""
    """What its worker says that a reader should know about the call."""

    @model_validator(mode="after")
    def _no_check_no_number(self) -> Self:
        if self.status != "ok" and (self.rounds or not self.reason):
            raise ValueError("a row that did not pass has a reason and no time")
        return self

    @property
    def timed(self) -> bool:
        return any(each.batch_ns for each in self.rounds)

    @property
    def settled(self) -> bool:
        """Whether the row is final. Other rows are measured again by the next run."""
        return self.status in ("ok", "unsupported")


class Run(Record):
    format: Literal[1, 2]
    timestamp: str
    harness: str
    harness_commit: str | None = None
    """With a + after it if the harness's code had uncommitted edits."""
    profile: str
    suite: str
    backend: str
    threads: int
    host: Host
    pinned_to: tuple[int, ...] | None
    build: Build | None = None
    worker_id: str | None = None
    """For a build: the fingerprint of its worker's bytes, and of what that was started with."""
    taken_at: Source | None = None
    """The source at which the rows were taken, if that is another one with the same worker."""
    command: tuple[str, ...] = ()
    worker: Hello | None = None
    blas: tuple[str, ...] | None = None
    """The BLAS libraries in the worker's memory. None where that cannot be seen."""
    libraries: tuple[str, ...] | None = None
    """Those and the OpenMP runtimes, each with its version, such as `mkl 2026.1.0`."""
    timeout_s: float | None = None
    env: dict[str, str] = Field(default_factory=dict)
    environment: str | None = None
    """The pinned environment that the worker ran in, or took its BLAS from."""
    sentinels: dict[str, tuple[int, ...]] = Field(default_factory=dict)
    """In runs whose rows have no probes: the times in ns of fixed cases between the rounds."""
    surroundings: tuple[Surroundings, ...] = ()
    """Before and after each round."""
    peaks: Peaks | None = None
    device: Device = "cpu"
    slurm_job: str | None = None
    private: bool = False
    """Whether it was measured for a report that is not published: a trial, or a local one."""
    trial: bool = False

    def own_variables(self) -> dict[str, str]:
        """Those that the config set."""
        usual = usual_variables(self.threads)
        if card := self.host.card:
            usual["CUDA_VISIBLE_DEVICES"] = card.uuid
        return {name: value for name, value in self.env.items() if usual.get(name) != value}


class RowRef(Record):
    """A stored row: its run's folder below data/results, and the id of its key."""

    run: str
    row: str
