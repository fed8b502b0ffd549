"""What of a run may leave this machine: through git, a report, a comment or the site.

A published report may later reuse any run, so only this public part is ever stored.
"""

import platform
import re
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath
from urllib.parse import urlsplit

from . import hiding
from .fingerprint import fingerprint
from .places import cache
from .run import Build, Hello, Host, Row, Run, Source, usual_variables

LOCAL = "local"
"""Stands for the place of a checkout."""

_HIDDEN = re.compile(r"hidden-[0-9a-f]{8}")
_HARMLESS_VARIABLES = {
    *usual_variables(1),
    *("CUDA_VISIBLE_DEVICES", "KMP_AFFINITY", "KMP_BLOCKTIME", "MKL_CBWR", "MKL_DYNAMIC"),
    *("MKL_ENABLE_INSTRUCTIONS", "OMP_PLACES", "OMP_PROC_BIND", "OMP_WAIT_POLICY"),
    *("ONEDNN_MAX_CPU_ISA", "OPENBLAS_CORETYPE", "RUST_BACKTRACE", "XLA_PYTHON_CLIENT_PREALLOCATE"),
    *("HWLOC_THISSYSTEM", "TENFERRO_BENCH_THREADS"),
}
_HARMLESS_FLAG = re.compile(
    r"-C|(-C ?)?(codegen-units|debug-assertions|debuginfo|force-frame-pointers|linker-features"
    r"|lto|opt-level|overflow-checks|panic|split-debuginfo|strip|target-cpu|target-feature)(=[\w+,.-]+)?"
    r"|--cfg [a-z][a-z0-9_]{0,31}"
)
_SCRIPT = re.compile(r"[\w.-]+\.(jl|js|py|rb|sh)")
_CARGO_TEST = re.compile(
    r"test|--(all-features|all-targets|doc|lib|no-fail-fast|release|workspace)"
)

_LONGEST_REASON = 1000
_URL = re.compile(r"(?<=://)(?:[^/\s]*@)?([^\s?#'\"`]*)(?:\?[^\s'\"`]*)?")
_REGISTRY = re.compile(r"\S*/registry/src/[^/\s]+|(?<=\(registry `)[^`]+")
_FOLDERS = re.compile(
    r"(?:(?<![\w/.>…])~?|(?<=file://))/(?:[^\s/'\"`:]+/)+|(?<![\w/])(?:\.\./)+(?:[^\s/'\"`:]+/)*"
)


def public_run(run: Run, secrets: Sequence[str], salt: str) -> Run:
    """The one place that decides what is stored. A field that is not named here is dropped.

    The `salt` must be stored nowhere, or a short value could be guessed from its hash.
    """
    return Run(
        format=run.format,
        timestamp=run.timestamp,
        harness=run.harness,
        harness_commit=run.harness_commit,
        profile=run.profile,
        suite=run.suite,
        backend=run.backend,
        threads=run.threads,
        host=public_host(run.host, salt),
        pinned_to=run.pinned_to,
        build=run.build and public_build(run.build, secrets, salt),
        worker_id=run.worker_id,
        taken_at=run.taken_at,
        # A worker in a pinned environment is one of ours, and its command is written for showing.
        command=run.command if run.environment else public_command(run.command, salt),
        worker=run.worker and public_hello(run.worker, secrets),
        blas=run.blas and tuple(hiding.without(secrets, name) for name in run.blas),
        libraries=run.libraries,  # We name these ourselves.
        timeout_s=run.timeout_s,
        env={k: v if _is_harmless(k, v) else _hidden(v, salt) for k, v in run.env.items()},
        environment=run.environment,
        sentinels=run.sentinels,
        surroundings=run.surroundings,
        peaks=run.peaks,
        device=run.device,
        slurm_job=run.slurm_job,
        private=run.private,
        trial=run.trial,
    )


def public_row(row: Row, secrets: Sequence[str] = ()) -> Row:
    """The rest of a row is numbers, and the suite's own words."""
    if not (row.reason or row.allocations or row.note):
        return row
    steps = (a.model_copy(update={"step": public_text(a.step, secrets)}) for a in row.allocations)
    words = {"reason": public_reason(row.reason, secrets), "note": public_text(row.note, secrets)}
    return row.model_copy(update={**words, "allocations": tuple(steps)})


def public_host(host: Host, salt: str) -> Host:
    """A machine is often named after its owner."""
    return host.model_copy(update={"hostname": _hidden(host.hostname, salt)})


def public_hello(hello: Hello, secrets: Sequence[str]) -> Hello:
    return Hello(
        protocol=hello.protocol,
        library=public_text(hello.library, secrets),
        version=public_text(hello.version, secrets),
        build=hello.build and public_text(hello.build, secrets),
        routes=tuple(public_text(route, secrets) for route in hello.routes),
        views=hello.views,
        threads=hello.threads,
        provider=hello.provider and public_text(hello.provider, secrets),
        layout=hello.layout,
        notes=tuple(public_text(note, secrets) for note in hello.notes),
    )


def public_command(command: Sequence[str], salt: str) -> tuple[str, ...]:
    """The names of its program and its scripts. Any other argument may be a token."""
    names = [PurePath(word).name for word in command]
    return tuple(
        name if index == 0 or _is_plain(word) else _hidden(word, salt)
        for index, (word, name) in enumerate(zip(command, names, strict=True))
    )


def secrets_in(
    backend: str, env: Mapping[str, str], command: Sequence[str], rustc_flags: Sequence[str]
) -> list[str]:
    """The values that are not shown, and so must not come back in what a program prints."""
    words = [word for word in (*command[1:], *rustc_flags) if not _is_plain(word)]
    values = [value for name, value in env.items() if not _is_harmless(name, value)]
    found = {*values, *words, *(word.partition("=")[2] for word in words)}
    # The backend's name is shown anyway, and often holds its library's.
    return sorted(each for each in found if len(each) >= hiding.SHORTEST and each not in backend)


def public_reason(message: object, secrets: Sequence[str]) -> str:
    """It is shortened last, since a cut could part a secret. Either end may hold the cause."""
    text, half = public_text(str(message), secrets), _LONGEST_REASON // 2
    if len(name := platform.node().partition(".")[0]) >= hiding.SHORTEST:
        text = re.sub(rf"(?<![\w-]){re.escape(name)}(?![\w-])", "<host>", text)
    return text if len(text) <= _LONGEST_REASON else f"{text[: half - 1]}…{text[-half:]}"


def public_text(text: str, secrets: Sequence[str] = ()) -> str:
    """A program's free-form output, with its secrets and its folders removed."""
    return hiding.without(secrets, text, _without_folders)


def _without_folders(text: str) -> str:
    if "/" not in text:
        return text
    text = _REGISTRY.sub("<registry>", text)
    # The known folders go first, since they may hold spaces, at which `_FOLDERS` stops.
    for folder, name in ((cache(), "<cache>/"), (Path.cwd(), ""), (Path.home(), "~/")):
        if folder.name:
            text = re.sub(rf"{re.escape(str(folder))}(/|(?![\w.-]))", name, text)
    return _FOLDERS.sub("…/", _URL.sub(r"\1", text))


def public_build(build: Build, secrets: Sequence[str], salt: str) -> Build:
    return Build(
        key=fingerprint(build.key, salt) if secrets else build.key,
        source=public_source(build.source),
        features=build.features,
        default_features=build.default_features,
        optimised=build.optimised,
        flags=tuple(f if _HARMLESS_FLAG.fullmatch(f) else _hidden(f, salt) for f in build.flags),
        patches=build.patches,
        rustc=build.rustc,
        linker=build.linker and PurePath(build.linker).name,
        lock=build.lock,
        adapter=build.adapter,
        bench=build.bench,
        broken={family: public_reason(text, secrets) for family, text in build.broken.items()},
    )


def public_source(source: Source) -> Source:
    return Source(
        origin="release" if source.release else _public_origin(source.origin),
        release=source.release,
        commit=source.commit,
        edits=source.edits,
        depth=source.depth,
        committed=source.committed,
        name=source.name,
    )


def _public_origin(origin: str) -> str:
    if re.fullmatch(r"git@[\w.-]+:\w[\w./-]*", origin):
        return origin
    url = urlsplit(origin)
    if url.scheme not in ("http", "https", "git"):
        return LOCAL
    return f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}"


def _is_harmless(name: str, value: str) -> bool:
    return name in _HARMLESS_VARIABLES and "/" not in value


def _is_plain(word: str) -> bool:
    known = _CARGO_TEST.fullmatch(word) or _HARMLESS_FLAG.fullmatch(word)
    return bool(known or (_SCRIPT.fullmatch(PurePath(word).name) and "=" not in word))


def _hidden(text: str, salt: str) -> str:
    """A salted hash, so that a history can still tell two values apart."""
    return text if _HIDDEN.fullmatch(text) else f"hidden-{fingerprint(salt, text)[:8]}"
