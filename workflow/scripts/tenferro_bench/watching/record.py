"""The record of a watch, which is stored at every change, so that a kill loses nothing."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..model.fingerprint import fingerprint
from ..model.places import write_atomically
from ..model.reports import Report
from ..model.run import timestamp
from ..model.watch import Regression, Watch
from ..pages.reports.markdown import Page
from ..pages.views.watch import RegressionView
from ..sources.git import public
from ..sources.sources import name_of
from ..store.watches import StoredWatch, read_watch, write_watch
from .branch import Branch


class WatchRecord:
    def __init__(self, branch: Branch) -> None:
        settings, config = branch.settings, branch.settings.config
        cases = sorted((config.bench or ()) if settings.of_benches else settings.suites)
        place = Path(branch.place).resolve() if Path(branch.place).is_dir() else branch.place
        chosen = [config.cases, config.issue, config.backends, config.threads, config.features]
        if config.exclude or config.no_default_features:
            chosen += [config.exclude, ("no-default-features",) * config.no_default_features]
        key = fingerprint(public(str(place)), branch.name, cases, chosen)
        label = config.name or ""
        published = Report("watch", settings.target, key, label=label)
        trial = replace(published, trial=True)
        if found := [report for report in (trial, published) if report.page.exists()]:
            self.stored = read_watch(found[0])
            return
        of = f" of {name_of(str(place))}" if settings.of_benches else ""
        subject = f"{branch.name}{of}, on {', '.join(cases)}"
        new = Watch(
            format=1,
            subject=subject,
            features=config.features or (),
            default_features=not config.no_default_features,
            started=timestamp(),
        )
        private = label or config.cases or config.exclude or config.suite_files
        self.stored = StoredWatch(trial if private else published, new)

    @property
    def watch(self) -> Watch:
        return self.stored.watch

    def update(self, watch: Watch | None = None, **fields: object) -> None:
        """Also writes the text of each regression that has changed."""
        before = self.watch.regressions
        self.stored = replace(self.stored, watch=(watch or self.watch).model_copy(update=fields))
        for view in (
            RegressionView(self.stored, r) for r in self.watch.regressions if r not in before
        ):
            write_atomically(view.page, Page().fill("regression.md.j2", view=view))
        write_watch(self.stored)

    @property
    def is_empty(self) -> bool:
        return not (self.watch.judged or self.watch.regressions)

    def keep_private(self) -> None:
        """Moves it among the trials, if its first comparison turns out to be one."""
        if self.is_empty and not self.stored.report.trial:
            self.remove()
            self.stored = replace(self.stored, report=replace(self.stored.report, trial=True))
            self.update()

    def remove(self) -> None:
        page = self.stored.report.page
        page.unlink()
        with suppress(OSError):  # The folders may hold other files.
            page.parent.rmdir()
            page.parent.parent.rmdir()

    def put(self, regression: Regression, **fields: object) -> None:
        changed = regression.model_copy(update=fields)
        self.update(
            regressions=tuple(changed if r == regression else r for r in self.watch.regressions)
        )
