"""Which of a row's batches count: those that ran while the core was at its best speed.

Only the probes decide. A choice by the batches' own times would drop a library's slow calls.
"""

from collections.abc import Sequence

from ..model.run import Probes, Round, Row

QUIET = 1.2
"""A probe this many times slower than its best shows a shared core. Jitter is well below it."""


def is_quiet(probes: Probes | None, best_ns: int | None) -> bool:
    """A batch with no probes counts too."""
    return not (probes and best_ns) or max(probes) <= QUIET * best_ns


def quiet_rounds(rounds: Sequence[Round], best_ns: int | None) -> list[Round]:
    """Those that have a quiet batch, each with its quiet batches alone."""

    def quiet_part(whole: Round) -> Round:
        kept = [at for at, probes in enumerate(whole.probes_ns) if is_quiet(probes, best_ns)]
        longs = tuple(each for each in whole.long_batches if is_quiet(each.probes_ns, best_ns))
        if len(kept) == len(whole.probes_ns) and longs == whole.long_batches:
            return whole
        return whole.model_copy(
            update={
                "batch_ns": tuple(whole.batch_ns[at] for at in kept),
                "probes_ns": tuple(whole.probes_ns[at] for at in kept),
                "long_batches": longs,
            }
        )

    return [each for each in map(quiet_part, rounds) if each.batch_ns]


def is_disturbed(row: Row) -> bool:
    """Whether the row has probes, and none of its batches ran on a quiet core."""
    probes = [pair for each in row.rounds for pair in each.probes_ns]
    return bool(probes) and not any(is_quiet(pair, row.best_probe_ns) for pair in probes)


def counted_rounds(row: Row) -> list[Round]:
    """Its quiet batches or, if it is disturbed, all of them."""
    return quiet_rounds(row.rounds, None if is_disturbed(row) else row.best_probe_ns)
