"""Rules `gaps`, `status`, `site` and `committed`: write a file from the published reports."""

from pathlib import Path

from ..model.places import COMMITTED, GAPS, SITE, write_atomically
from ..plan.summaries import original_of, stamp_of, state_of
from ..report import summaries
from ..site.build import build


def run(_: Path, page: Path) -> None:
    if page.is_relative_to(COMMITTED):
        write_atomically(page, original_of(page).read_bytes())
        return
    if page == SITE:
        build(page.parent)
    elif page == GAPS:
        summaries.write_gaps()
    else:
        summaries.write_status(None, private=False)
    write_atomically(stamp_of(page), state_of(page))
