"""Rule `render_comparison`: joins a stored comparison to its cases, and makes its report."""

from pathlib import Path

from ..model.comparison import ComparisonManifest, Question
from ..model.places import write_together
from ..report.comparison import render
from ..store.comparisons import comparison_of
from ..store.manifests import SUFFIX, text_of
from .aggregate import join
from .orders import COMPARISON_SUFFIXES, RunsReceipt, VerdictsOrder, order_path


def run(page: Path) -> None:
    order = VerdictsOrder.model_validate_json(order_path(page).read_bytes())
    references = {
        (suite, lane.threads): join(lane).rows
        for suite, lanes in order.references.items()
        for lane in lanes
    }

    def with_reference(question: Question) -> Question:
        rows = references.get((question.suite, question.threads), {})
        case = order.stand_ins.get(question.suite, {}).get(question.case.id, question.case.id)
        return question.model_copy(update={"reference": rows.get(case)})

    questions = tuple(map(with_reference, order.spec.questions))
    (name,) = RunsReceipt.model_validate_json(order.receipt.read_bytes()).seals
    spec = order.spec.model_copy(update={"questions": questions})
    write(ComparisonManifest(format=1, outline=spec, run=name), page)


def write(manifest: ComparisonManifest, page: Path) -> None:
    files = {SUFFIX: text_of(manifest)} | render(comparison_of(manifest))
    write_together({page.with_suffix(suffix): files[suffix] for suffix in COMPARISON_SUFFIXES})
