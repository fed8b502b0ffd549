"""What makes a report a trial. Only a report with none of these reasons is published."""

from ..catalog.config import Config, Target
from ..model.reports import Report
from .filters import usual_threads
from .request import Request


def trial_reasons(
    request: Request, config: Config, target: Target, *, usual_backends: bool
) -> tuple[str, ...]:
    suite, cases = request.suite, request.cases
    standard = config.model_copy(update={"effort": "standard", "samples": None, "warmups": None})
    threads = usual_threads(target, suite, request.machine.host.usable_cpus)
    on_its_device = request.machine.device == suite.device
    filtered = config.cases_of.get(suite.name) or config.cases or config.issue or config.exclude
    reasons = {
        "its suite is a file of your own": suite.is_given_as_a_file,
        "it ran on the CPU device, so none of its times is a GPU's": not on_its_device,
        "it was given a name": config.name,
        "its sizes are reduced": config.reduced,
        "it took this machine's own libraries": config.standalone,
        "only some cases were selected": filtered,
        "the effort is not the standard one": config.chosen_effort() != standard.chosen_effort(),
        "the coverage is not the profile's": config.coverage not in (None, target.coverage),
        "the thread counts are not the profile's": request.threads != threads,
        "instances were added": config.instances and any(case.instance for case in cases),
        "patterns were added": any(case.added for case in cases),
        "the suite's values were replaced": suite.changed,
        "the backends are not the profile's": not usual_backends,
    }
    of_backends = [
        reason
        for backend in request.backends
        for reason in backend.trial_reasons(request.cases_at(backend.name))
    ]
    return (*(reason for reason, applies in reasons.items() if applies), *of_backends)


def reasons_to_show(report: Report, reasons: tuple[str, ...]) -> tuple[str, ...]:
    """Any report may be asked for under result/trial/."""
    return ("it was asked for as one",) if report.trial and not reasons else reasons
