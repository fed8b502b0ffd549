"""The environment variables of the scripts that this harness replaces. See docs/migrating.md."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any, Literal

from pydantic import PositiveInt, TypeAdapter, ValidationError

from .. import console
from ..model.base import UserError, printable
from .config import Words
from .files import CommaList, Document
from .suites import suite_files

_FLAGS = {
    "BENCHMARK_TARGET_PROFILE": "target",
    "TENFERRO_CPU_FEATURES": "features",
    "BENCH_EFFORT": "effort",
    "BENCH_RUNS": "samples",
    "BENCH_WARMUPS": "warmups",
    "BENCH_COVERAGE": "coverage",
}
_GATED = ("cpu/cpu_ops", "cpu/linalg_jvp_vjp", "cpu/linalg_jvp_jvp")
_TRANSFORMS = ("cpu/fft", "cpu/fft_setup")


def in_effect(
    environment: Mapping[str, str], unset: Collection[str], suites: Collection[str]
) -> list[Document]:
    """What each variable sets, for a command on these suites that was not given these flags."""
    given = {name: text.strip() for name, text in environment.items() if text.strip()}
    found = [*_for_flags(given, unset), *_for_suites(given, unset, suites)]
    for origin, content in found:
        ((key, value),) = content.items()
        console.say(printable(" ".join(f"{origin} sets {key} to {json.dumps(value)}".splitlines())))
    return [Document(None, content, origin=origin) for origin, content in found]


def for_benches(environment: Mapping[str, str]) -> dict[str, str]:
    """tenferro's benches read their thread count from this variable."""
    name = "TENFERRO_BENCH_THREADS"
    return {name: environment[name]} if environment.get(name) else {}


def _for_flags(given: Mapping[str, str], unset: Collection[str]) -> Iterator[tuple[str, Any]]:
    checking = "effort" in unset and _read(bool, "PERF_ISSUES_CORRECTNESS_ONLY", given)
    for name, key in _FLAGS.items():
        if name in given and key in unset and not (checking and key == "effort"):
            yield _origin(given, name), {key: given[name]}
    if checking:
        yield _origin(given, "PERF_ISSUES_CORRECTNESS_ONLY"), {"effort": "check"}
    names = [name for name in ("BENCH_INSTANCE", "PATTERN_ID") if name in given]
    if names and "cases" in unset:
        yield _origin(given, *names), {"cases": ",".join(given[name] for name in names)}


def _for_suites(
    given: Mapping[str, str], unset: Collection[str], suites: Collection[str]
) -> Iterator[tuple[str, Any]]:
    known, suites = suite_files(), [name.lower() for name in suites]
    running = set(known if "all" in suites else suites)
    if "all" in suites and (skipped := _skipped(given, known)):
        running -= set(skipped.values()) - set(suites)
        yield _origin(given, *skipped), {"skip": list(skipped.values())}

    if "cases" in unset and (gated := [name for name in _GATED if name in running]):
        group = _read(Literal["small", "large", "batched", "all"], "PUBLICATION_GATE_SUITE", given)
        if group not in (None, "all"):
            cases = dict.fromkeys(gated, f"group:{group}")
            yield _origin(given, "PUBLICATION_GATE_SUITE"), {"cases_of": cases}
    if "cpu/permutation" in running and (
        extra := _read(Words, "PERMUTATION_EXTRA_FEATURES", given)
    ):
        yield _origin(given, "PERMUTATION_EXTRA_FEATURES"), {"require": list(extra)}
    if running.intersection(_TRANSFORMS) and (
        lengths := _read(CommaList[PositiveInt], "FFT_BENCH_LENGTHS", given)
    ):
        values = {"cpu/fft": {"n": list(map(str, dict.fromkeys(lengths)))}}
        yield _origin(given, "FFT_BENCH_LENGTHS"), {"values": values}


def _skipped(given: Mapping[str, str], suites: Collection[str]) -> dict[str, str]:
    """The suites that are switched off, by variable. Other RUN_*_SUITE variables are not ours."""
    switches = {
        f"RUN_{re.sub(r'[.-]', '_', suite.partition('/')[2]).upper()}_SUITE": suite
        for suite in suites
        if not suite.startswith("gpu/")
    }
    return {name: suite for name, suite in switches.items() if _read(bool, name, given) is False}


def _read(kind: Any, name: str, given: Mapping[str, str]) -> Any:
    try:
        return TypeAdapter(kind).validate_python(given[name]) if name in given else None
    except ValidationError as error:
        problem = error.errors()[0]["msg"].replace("Input should", "it should")
        raise UserError(f"{_origin(given, name)}: {problem}") from None


def _origin(given: Mapping[str, str], *names: str) -> str:
    return " and ".join(f"{name}={given[name]}" for name in names)
