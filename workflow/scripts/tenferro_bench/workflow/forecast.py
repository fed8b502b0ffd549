"""What to tell the user before the planned jobs run."""

from collections.abc import Collection, Iterable, Iterator

from ..build.recipe import Recipe
from ..host import surroundings
from ..model.durations import about
from ..model.places import cache
from ..selection.requests import Requests
from .graph import Job

_WORTH_A_FORECAST_S = 60
_LONG_BUILD = (
    "The first build of tenferro is long: 15 to 30 minutes on 2 cores, or a fifth unoptimised. "
    "It is kept in the cache, and later builds reuse its dependencies."
)


def seconds_left(jobs: Iterable[Job]) -> float:
    return sum(job.work.seconds or 0 for job in jobs if job.due)


def _is_open_ended(jobs: Iterable[Job]) -> bool:
    return any(job.due and job.work.seconds is None for job in jobs)


def forecast(jobs: Collection[Job]) -> str:
    if _is_open_ended(jobs):
        return "How long a repository's benches take is not known before they are built."
    if not (total := seconds_left(jobs)):
        return "Nothing is left to build or to measure."
    preparing = seconds_left(job for job in jobs if job.rule in ("setup_extern", "build"))
    share = f", with {about(preparing)} of set-up and builds" if preparing else ""
    room = sum(job.work.gibibytes for job in jobs if job.pending)
    disk = f" It needs up to {room} GiB in {cache()}." if room else ""
    return f"The run should take {about(total)}{share}.{disk}"


def steps(jobs: Iterable[Job]) -> list[str]:
    """A comparison's dry run. Writing the report goes without saying."""
    due = [job for job in jobs if job.due and not job.rule.startswith(("aggregate", "render"))]
    return [f"{job.work.about}." for job in due] or ["The comparison is stored."]


def remarks_at_start(jobs: Collection[Job], requests: Requests) -> Iterator[str]:
    recipes = (job.work.spec for job in jobs if isinstance(job.work.spec, Recipe))
    if any(recipe.cold and not recipe.built for recipe in recipes):
        yield _LONG_BUILD
    if (seconds_left(jobs) or _is_open_ended(jobs)) and not requests.cluster:
        yield from surroundings.warnings(requests.host.logical_cpus)
    if seconds_left(jobs) > _WORTH_A_FORECAST_S:
        yield forecast(jobs)
