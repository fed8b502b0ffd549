"""Measures the top of each list again in pairs, and profiles what is confirmed."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from .. import console
from ..build.toolchain import Toolchain
from ..explanation import causes, sampling
from ..explanation.explain import FAILURES
from ..explanation.symbols import find_addr2line, with_names
from ..measure.hellos import current_pairs
from ..measure.paired.run import Matches, run_paired
from ..measure.replay import Replay
from ..measure.specs import CompareSpec, MatchSpec, PairedTask, WorkerSpec
from ..model.base import UserError
from ..model.comparison import Confirmation, PairedRow, Rule
from ..model.explanation import Explanation
from ..model.fingerprint import fingerprint
from ..model.public import public_reason
from ..model.task import Timing
from ..model.text import one_line
from ..pages.views.lines import Line
from ..store.comparisons import StoredPairs
from .items import REGIMES, TOP, Gap, find_items
from .lists import PAIRS_FOLDER, Pairs, read_confirmation, suites_of
from .specs import ConfirmSpec

_ONLY_THE_SCREEN = 1e-9
"""As a budget. The suites' rows chose the gaps, so a comparison's first pairs are fresh already."""
_RULE = Rule(batch_ns=Timing().batch_ns, warmups=20)
"""Two commits warm up alike, but two libraries do not, so both must have settled."""
_PASSES = 4


def top_gaps(profile: str) -> list[Gap]:
    items, _ = find_items(suites_of(profile))
    by_list = ([item.head for item in items if item.regime == regime] for regime in REGIMES)
    return [gap for own in by_list for gap in own[:TOP]]


def confirm(spec: ConfirmSpec, log: Path) -> tuple[Confirmation, StoredPairs | None]:
    """What is stored already is not measured again."""
    if not (matches := _matches(spec, top_gaps(spec.profile))):
        return Confirmation(), None
    comparison = CompareSpec(
        method=fingerprint("gaps", _RULE),
        place=f"{spec.profile}/compare/{PAIRS_FOLDER}",
        matches=matches,
        budget_s=_ONLY_THE_SCREEN,
        rule=_RULE,
        after=spec.after,
        fresh=spec.fresh,
    )
    found = current_pairs(comparison)
    stored = found[-1] if found else run_paired(comparison, Matches(matches), log)
    earlier = read_confirmation(spec.profile, or_none=True)
    if earlier.run == stored.name and not any(each.problem for each in earlier.profiles):
        return earlier, stored
    profiles = []
    for row in stored.rows:
        workers = [comparison.workers[index] for index in row.runs]
        if toolchain := spec.toolchains.get(workers[1].backend):
            profiles += _profile(row, workers, toolchain, log)
    return Confirmation(run=stored.name, profiles=tuple(profiles)), stored


def _matches(spec: ConfirmSpec, gaps: Sequence[Gap]) -> tuple[MatchSpec, ...]:
    """The evidence is the baseline. A gap is left out if today's suites or source lack its rows."""
    matches: dict[str, MatchSpec] = {}
    stale = []
    for gap in gaps:
        found = [spec.side(gap.suite, line.entry) for line in (gap.other, gap.ours)]
        if not (found[0] and found[1]):
            continue
        (theirs, their_task), (ours, our_task) = found[0], found[1]
        if problem := _other_source(gap.ours, ours):
            stale.append(f"{gap.suite} {problem}")
            continue
        key = fingerprint([(each.backend, each.lane.id) for each in (theirs, ours)])
        row = PairedTask(suite=gap.suite, case=gap.ours.entry.case, tasks=(their_task, our_task))
        matches.setdefault(key, MatchSpec(workers=(theirs, ours), rows={})).rows[gap.id] = row
    if stale and not matches:
        raise UserError(f"{stale[0]}. Run the suites again, or give that source with --tenferro")
    for problem in dict.fromkeys(stale):
        console.say(one_line(f"warning: {problem}, so its items are not confirmed"))
    return tuple(matches.values())


def _other_source(line: Line, worker: WorkerSpec) -> str:
    then, now = line.entry.run.build, worker.built()
    if not (then and now) or then.source.label == now.build.source.label:
        return ""
    return f"was measured on tenferro {then.source.label}, and not on {now.build.source.label}"


def _profile(
    row: PairedRow, workers: Sequence[WorkerSpec], toolchain: Toolchain, log_file: Path
) -> list[Explanation]:
    """By sampling the timed worker itself, which needs no second build. It has no source lines."""
    pairs = Pairs.of(row)
    if not (pairs and pairs.confirm) or workers[1].machine.device != "cpu":
        return []
    console.say(one_line(f"Profiling {row.rows[1].case and row.rows[1].case.id}"))
    sides = [index for index in (0, 1) if workers[index].built()]
    replays = [Replay.of(row.rows[at], workers[at].launch(), pairs.times_ns[at]) for at in sides]
    try:
        with log_file.open("a+b", buffering=0) as log:
            counts = sampling.sample(replays, log, _PASSES)
        named = [with_names(passes, find_addr2line(toolchain)) for passes in counts]
        found = causes.explanation_of(row.asked[0], named, "sampling", causes.in_tenferro)
        if not any(cost.counts[1] > cost.counts[0] for cost in found.costs):
            # No one function stands out of the difference, so the heaviest are named.
            alone = causes.explanation_of(found.asked, named[-1:], "sampling", causes.in_tenferro)
            found = found.model_copy(update={"costs": alone.costs})
    except FAILURES as error:
        found = Explanation(asked=row.asked[0], problem=public_reason(error, workers[1].secrets))
    finally:
        for replay in replays:
            shutil.rmtree(replay.folder, ignore_errors=True)
    return [found]
