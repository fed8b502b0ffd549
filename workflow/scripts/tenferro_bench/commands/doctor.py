"""`doctor`"""

import shutil
from collections.abc import Iterator
from typing import Literal

from ..build.builds import NO_ADAPTER_NEEDED, require_linker
from ..build.recipe import Recipe
from ..catalog.config import TIMEOUT_S
from ..host.settings import advice
from ..measure.process import RowFailed, hello_of
from ..measure.specs import Machine
from ..model.base import ExitStatus, Unavailable, UserError
from ..model.places import cache
from ..model.text import one_line
from ..pages.views.provenance import describe_card, describe_host
from ..selection.backends import ResolvedBackend
from ..selection.requests import Requests
from .answer import Answer
from .flags import Command, ProfileFlags
from .settings import Settings

Finding = tuple[Literal["ok", "note", "problem"], str]

_BUILD_BYTES = 4 * 2**30


class Doctor(ProfileFlags, Command):
    """Say what this host can run, and what to do about the rest. Installs and builds nothing."""

    def execute(self) -> Answer:
        settings = Settings(self)
        findings = dict.fromkeys(_examine(settings.requests, settings.target))
        lines = [f"{verdict:8}{one_line(text)}" for verdict, text in findings]
        has_problems = any(verdict == "problem" for verdict, _ in findings)
        return Answer(ExitStatus.NEGATIVE if has_problems else ExitStatus.OK, lines=lines)


def _examine(requests: Requests, profile: str) -> Iterator[Finding]:
    host = requests.host
    yield "ok", describe_host(host)
    if host.settings:
        yield "ok", f"The system's settings: {host.settings.describe()}"
        yield from (("note", words) for words in advice(host.settings))
    if host.cpu_mask is None:
        yield "note", "This system cannot pin workers to CPUs, so expect more noise."
    if not shutil.which("git"):
        yield "note", "git is missing. Install it to measure a commit; a release needs none."
    yield "note", f"The suites need an adapter, which fits tenferro 0.7 to 0.9. {NO_ADAPTER_NEEDED}"
    backends: dict[str, tuple[ResolvedBackend, Machine]] = {}
    for name in requests.suites_of(profile):
        try:
            request = requests.request(profile, name)
        except UserError as error:
            yield "problem", f"{name}: {error}"
            continue
        if failure := request.machine.failure:
            yield "problem", f"The GPU suites cannot run here: {failure.reason}."
            continue
        if card := request.machine.host.card:
            yield "ok", describe_card(card)
        backends |= {each.name: (each, request.machine) for each in request.backends}
        threads = ", ".join(map(str, request.threads))
        yield "ok", f"{name}: {len(request.cases)} cases, threads {threads}"
        yield from (("note", note) for note in request.notes)
    for backend, machine in backends.values():
        if backend.recipe and not backend.recipe.built:
            yield from _examine_build(backend.recipe)
        elif backend.environment and not backend.environment.installed:
            about = backend.environment.about
            yield (
                "note",
                f"{backend.name}: `run` will install {about}, which needs the network.",
            )
        else:
            yield _examine_worker(backend, machine, requests.config.timeout_s or TIMEOUT_S)


def _examine_build(recipe: Recipe) -> Iterator[Finding]:
    wait = "the first build is long" if recipe.cold else "its dependencies are compiled"
    yield "note", f"`run` will build tenferro {recipe.resolved.source.describe()}; {wait}."
    if recipe.toolchain.installed:
        yield "ok", recipe.toolchain.version()
    else:
        yield "note", "`run` will install Rust from conda-forge, which needs the network."
    try:
        require_linker()
    except Unavailable as error:
        yield "problem", str(error)
    if recipe.cold and (free := shutil.disk_usage(cache()).free) < _BUILD_BYTES:
        yield (
            "problem",
            f"{cache()} has {free / 2**30:.1f} GiB free, and the toolchain and a build need about "
            f"{_BUILD_BYTES / 2**30:.0f}. Make room, or set TENFERRO_BENCH_CACHE.",
        )


def _examine_worker(backend: ResolvedBackend, machine: Machine, timeout_s: float) -> Finding:
    card = machine.host.card.uuid if machine.host.card else None
    try:
        hello = hello_of(backend.launch(1, card=card, timeout_s=timeout_s))
    except (RowFailed, Unavailable) as error:
        return "problem", f"{backend.name}: {error}. Check its entry in the config."
    return "ok", f"{backend.name}: {hello.library} {hello.version} answers"
