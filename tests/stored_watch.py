"""A watch's record, for the tests of pages that need no pass."""

from support import write
from tenferro_bench.model.reports import Report
from tenferro_bench.model.run import timestamp
from tenferro_bench.model.watch import Watch
from tenferro_bench.pages.reports.markdown import Page
from tenferro_bench.pages.views.watch import RegressionView
from tenferro_bench.store.watches import StoredWatch, write_watch


def store_watch(profile, row, good, bad, states, **fields):
    """Stores a watch in the current folder, with a slowdown of this row in each of these states."""
    now = timestamp()
    change = {"row": row, "ratio": 2.212, "interval": (2.1, 2.3), "now": 2.415}
    regressions = [
        {
            **{"number": number, "kind": "slowdown", "night": 1, "good": good, "bad": bad},
            **{"found": "2026-01-01T00:00:00Z", "suspects": {bad.commit: "Wait 4 µs"}},
            **{"changes": [change], "announced": state != "new"},
            **({} if state in ("new", "lasting") else {"state": state, "closed_at": bad.commit}),
        }
        for number, state in enumerate(states, 1)
    ]
    usual = {"subject": "main", "started": now, "last_good": now, "done_at": now, "rows": 1}
    usual["references"] = [{"commit": bad.commit, "rows": [row]}]
    watch = Watch(format=1, regressions=regressions, **usual | fields)
    stored = StoredWatch(Report("watch", profile, "0123456789abcdef"), watch)
    for view in (RegressionView(stored, each) for each in watch.regressions):
        write(view.page, Page().fill("regression.md.j2", view=view))
    write_watch(stored)
