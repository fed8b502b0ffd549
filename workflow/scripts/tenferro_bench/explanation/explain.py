"""Profiles one row, by the method that accounts for more of its change."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from ..analysis.findings import Finding
from ..build.cargo import CompileError
from ..build.profilers import NO_VALGRIND, find_valgrind
from ..criterion.timing import load_of
from ..host import system
from ..measure.process import RowFailed, Unsupported
from ..measure.replay import Replay
from ..model.base import Unavailable
from ..model.explanation import LITTLE, Explanation, Method
from ..model.public import public_reason
from . import causes, sampling
from .callgrind import Callgrind
from .causes import Pass
from .edits import edits_of
from .sides import launches_of, recipes_of
from .specs import ExplainSpec
from .symbols import Counts, find_addr2line, with_names

FAILURES = (Unavailable, CompileError, RowFailed, Unsupported)
_COUNTED_NS = 500_000
_LONGEST_COUNTED_CALL_NS = 200_000_000
_NOTABLE, _MISLEADING = 0.05, 0.25
"""Shares of the timed code that may have run other instructions than those that were counted."""


@dataclass(frozen=True)
class Profile:
    explanation: Explanation
    sides: Sequence[Sequence[Pass]] = ()
    files: Sequence[Path] = ()
    """The files that the explanation's commands need."""


def explain(spec: ExplainSpec, finding: Finding, moved: Collection[str], log: BinaryIO) -> Profile:
    try:
        return _Row(spec, finding, moved, log).profile()
    except FAILURES as error:
        problem = public_reason(error, spec.secrets)
        return Profile(Explanation(asked=finding.entry.question.asked, problem=problem))


class _Row:
    def __init__(
        self, spec: ExplainSpec, finding: Finding, moved: Collection[str], log: BinaryIO
    ) -> None:
        entry = finding.entry
        self._finding, self._log, self._notes = finding, log, list[str]()
        recipes = recipes_of(spec, entry)
        self._sides, sources = list(recipes), [recipe.resolved for recipe in recipes.values()]
        self._addr2line = find_addr2line(recipes[self._sides[0]].toolchain)
        one_source = not spec.benches and sources[0] == sources[-1]
        self._edits = causes.in_tenferro if one_source else edits_of(sources, moved)
        load = load_of(entry.row.rows[0].task)
        self._replays = [
            Replay.of(entry.row.rows[side], launch, finding.times_ns[side], load)
            for side, launch in zip(recipes, launches_of(spec, entry, moved, log), strict=True)
        ]
        self._misled, self._secrets = False, spec.secrets

    def profile(self) -> Profile:
        if len(self._sides) == 1:  # No count of instructions can say where time goes.
            return self._by_sampling()
        ratio, confirmed = self._finding.ratio, self._finding.verdict in ("slower", "faster")
        found = None
        try:
            found = self._by_callgrind()
        except FAILURES as error:
            self._notes.append(f"Callgrind counted nothing: {public_reason(error, self._secrets)}")
        if not found or self._misled or (confirmed and found.explanation.accounted(ratio) < LITTLE):
            try:
                found = self._better(found, self._by_sampling())
            except FAILURES as error:
                if not found:
                    raise Unavailable(f"{self._notes[0]}. Nor can it be sampled: {error}") from None
        assert found
        return replace(
            found, explanation=found.explanation.model_copy(update={"notes": tuple(self._notes)})
        )

    def _better(self, counted: Profile | None, sampled: Profile) -> Profile:
        if not counted or self._misled:
            return sampled
        shares = [each.explanation.accounted(self._finding.ratio) for each in (counted, sampled)]
        if abs(shares[1] - 1) >= abs(max(shares[0], 0) - 1):
            self._notes.append("Sampling was tried too, and came no closer to the change")
            return counted
        self._notes.append(
            f"The counts of instructions came to only {max(shares[0], 0):.0%} of the change, so "
            "the instructions themselves got slower, as with a lock, a cache miss or a system call"
        )
        return sampled

    def _by_callgrind(self) -> Profile:
        if not (valgrind := find_valgrind()):
            raise Unavailable(NO_VALGRIND)
        if self._replays[0].call_ns > _LONGEST_COUNTED_CALL_NS:
            raise Unavailable("its calls would take too long under Valgrind")
        judgement, timing = self._finding.judgement, self._finding.entry.row.rows[0].task.timing
        rare = judgement and judgement.by_mean and timing.tail_ns
        sides, commands = Callgrind(valgrind, self._log).profile(
            self._replays, 2 * rare if rare else _COUNTED_NS
        )
        self._check_the_instruction_set(sides[1])
        return self._profile("callgrind", sides, commands)

    def _check_the_instruction_set(self, counted: Sequence[Counts]) -> None:
        """Valgrind hides some instruction sets, and a library then chooses other kernels."""
        if not (hidden := system.beyond_valgrind()):
            return
        share = None
        with suppress(*FAILURES):
            (sampled,) = sampling.sample(self._replays[1:], self._log, passes=2)
            ran = {stack[-1] for counts in counted for stack in counts}
            # The kernel's clock code is never counted, on any CPU.
            leaves = [
                (stack[-1], count)
                for counts in sampled
                for stack, count in counts.items()
                if stack[-1].file != "[vdso]"
            ]
            total = sum(count for _, count in leaves)
            share = sum(count for leaf, count in leaves if leaf not in ran) / (total or 1)
        if share is None:
            self._notes.append(f"Valgrind hides this CPU's {hidden}, which the timed code may use")
        elif share > _NOTABLE:
            self._misled = share > _MISLEADING
            self._notes.append(
                f"The timed code took another instruction set than Valgrind, which hides {hidden}: "
                f"it spent {share:.0%} of its time in instructions that Callgrind never ran"
            )

    def _by_sampling(self) -> Profile:
        return self._profile(
            "sampling", sampling.sample(self._replays, self._log), sampling.commands(self._replays)
        )

    def _profile(
        self, method: Method, counts: Sequence[Sequence[Counts]], commands: Sequence[str]
    ) -> Profile:
        sides = [with_names(passes, self._addr2line) for passes in counts]
        found = causes.explanation_of(
            self._finding.entry.question.asked, sides, method, self._edits
        )
        only = self._sides[0] if len(self._sides) == 1 else None
        explanation = found.model_copy(update={"commands": tuple(commands), "only": only})
        files = [path for r in self._replays for path in (r.folder, Path(r.launch.command[0]))]
        return Profile(explanation, sides, files)
