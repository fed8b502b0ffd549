"""Finds suite files, and resolves them into cases."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from ..model.base import SUITE_NAME, UserError, as_name
from ..model.fingerprint import fingerprint
from ..model.listing import Labels, Listing, Route
from ..model.manifest import Section
from ..model.task import CRITERION, Device, Workload
from . import benchdnn, files, products
from .cases import Case, resolve
from .config import Config, folders
from .files import Document, Location
from .instances import find_instances
from .limits import MOST_CASES, MOST_CHARACTERS
from .patterns import find_patterns
from .spelling import Typo, folded, suggest, unknown, with_keys_as_known
from .suite_schema import CaseEntry, SectionEntry, SuiteFile
from .trees import find_tree

_GIVEN = "file"
"""The group of the suites that are given by their paths."""

_PRODUCT_KEYS = {*products.OWN_KEYS, *CaseEntry.model_fields}


@dataclass(frozen=True)
class Suite:
    name: str
    document: Document
    title: str
    about: str
    backends: tuple[str, ...]
    sections: dict[str, Section]
    routes: dict[str, Route]
    cases: tuple[Case, ...]
    headings: dict[str, str]
    threads: tuple[int, ...] | None
    timeout_s: float
    changed: bool
    """Whether the config's `values` replace some of its own, or of a suite it selects from."""

    device: Device

    @property
    def is_given_as_a_file(self) -> bool:
        return self.name.startswith(f"{_GIVEN}/")


def suite_files(given: Sequence[Path] = ()) -> dict[str, Path]:
    """By name, those in the config's folders and those `given` from anywhere else."""
    found = {name: path for name, path in _in_config_folders() if not _why_unusable(name, path)}
    for path in given:
        if not path.is_file():
            raise UserError(f"the suite file {path} does not exist")
        other = found.setdefault(_name_among(found, path), path)
        if not other.samefile(path):
            raise UserError(f"the suite files {other} and {path} would share a report; rename one")
    return dict(sorted(found.items()))


def refuse_misnamed() -> None:
    """Raises if a suite's file has an unusable name. Commands that do not need it ignore it."""
    for name, path in _in_config_folders():
        if problem := _why_unusable(name, path):
            raise UserError(problem)


def _in_config_folders() -> Iterator[tuple[str, Path]]:
    for folder in folders():
        for path in filter(is_suite_file, (folder / "suites").glob("[!.]*/[!.]*")):
            yield f"{path.parent.name}/{path.stem}", path


def _why_unusable(name: str, path: Path) -> str | None:
    if not re.fullmatch(SUITE_NAME, name):
        return f"{path}: name it with lower-case letters, digits, - _ and ."
    if path.parent.name == CRITERION:
        return f"{path.parent}: this name is kept for --bench; choose another"
    return None


def is_suite_file(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml")


def name_of_file(path: Path) -> str:
    return _name_among(suite_files([path]), path)


def _name_among(known: Mapping[str, Path], path: Path) -> str:
    """Such as `file/my_suite` for "My Suite.yaml", unless it is a known suite's file."""
    own = f"{_GIVEN}/{as_name(path.stem) or fingerprint(path.stem)}"
    return next((name for name, other in known.items() if other.samefile(path)), own)


def load_suite(name: str, config: Config, within: tuple[str, ...] = ()) -> Suite:
    name, known = name.lower(), suite_files(config.suite_files)
    if problem := unknown("suite", [name], known):
        refuse_misnamed()
        raise UserError(problem)
    return read_suite(name, known[name], config, within)


def read_suite(name: str, path: Path, config: Config, within: tuple[str, ...] = ()) -> Suite:
    """`within` names the suites whose `select` led here."""
    document = files.read(path)
    suite = files.parse(SuiteFile, document)
    if not suite.sections:
        suite = suite.model_copy(update={"sections": {"cases": SectionEntry(title="Cases")}})
    values = config.values
    cases = _own(suite, document, values.get(name, {}), config)
    for index, case in _of_problems(suite, document):
        if cases.setdefault(case.listing.id, case) != case:
            raise document.error(["problems", index], f"two cases have the id {case.listing.id!r}")
    others = [*_suites_to_select_from(suite, document, config, (*within, name))]
    borrowed = [*_selected(suite, document, others)]
    if suite.instances:
        borrowed += _of_instances(suite, config)
    for case in borrowed:
        if cases.setdefault(case.listing.id, case) is not case:
            raise document.error([], f"two cases have the id {case.listing.id!r}")
    if suite.patterns:
        for entry in find_patterns(config, suite.backends):
            cases[entry.id] = replace(resolve(entry, suite), added=True)
    if not cases:
        raise document.error([], "a suite needs `cases`, `problems`, `select` or `instances`")
    return Suite(
        name=name,
        document=document,
        title=suite.title or name,
        about=suite.about,
        backends=suite.backends,
        sections={key: _section(entry) for key, entry in suite.sections.items()},
        routes=suite.routes,
        cases=_with_issues([*cases.values()], suite, document),
        headings=suite.headings,
        threads=suite.threads,
        timeout_s=suite.timeout_s,
        changed=bool(values.get(name)) or any(other.changed for other in others),
        device="cuda" if path.absolute().parent.name == "gpu" else "cpu",
    )


def _section(entry: SectionEntry) -> Section:
    """One that chooses no columns opens with its backends side by side."""
    given = entry.model_dump(exclude={"timing"}, exclude_unset=True)
    return Section(**{"overview": "columns" not in given} | given)


def _own(
    suite: SuiteFile, document: Document, values: Mapping[str, Sequence[str]], config: Config
) -> dict[str, Case]:
    cases: dict[str, Case] = {}
    places: dict[str, Location] = {}
    unused, reduced = set(suite.rename), config.reduced
    named, total, characters = set[str](), 0, 0
    expansions = []
    for index, typed in enumerate(suite.cases):
        with _blaming(document, ("cases", index)):
            product = with_keys_as_known(typed, _PRODUCT_KEYS, ())
            axes = products.axes_of(product, values, reduced=reduced)
            named |= axes.keys()
            total = _within_limit(total + math.prod(map(len, axes.values())))
            characters += products.most_characters(product, axes)
            if characters > MOST_CHARACTERS:
                raise ValueError(
                    f"a suite's limit is {MOST_CHARACTERS:,} characters, with each name filled in"
                )
            expansions.append(products.expand(product, values, reduced=reduced))
    for index, expansion in enumerate(expansions):
        with _blaming(document, ("cases", index)) as at:
            for content in (folded(CaseEntry, each) for each in expansion):
                given = files.validate(CaseEntry, content, [document], at)
                unused.discard(given.id)
                case = resolve(given, suite)
                if given.tree:
                    tree = find_tree(given.tree, given.inputs[0], config)
                    case = replace(case, instance=tree)
                if cases.setdefault(case.listing.id, case) is not case:
                    raise ValueError(f"two cases have the id {case.listing.id!r}")
                places[case.listing.id] = at
    if unused:
        old = min(unused)
        raise document.error(["rename", old], f"no case has this id{suggest(old, cases)}")
    if unnamed := values.keys() - named:
        raise document.error([], f"`values` sets {min(unnamed)!r}, which no `for` here has")

    for case_id, case in cases.items():
        if (named_id := case.listing.reference_for) and named_id not in cases:
            # The arm's name may also be another part of the id.
            spots = re.finditer(re.escape(case.listing.arm), case_id) if case.listing.arm else ()
            siblings = (case_id[: at.start()] + named_id + case_id[at.end() :] for at in spots)
            if not (target := next((n for n in siblings if n in cases and n != case_id), None)):
                problem = f"{named_id!r} is no case's id, nor another arm of {case_id}"
                raise document.error([*places[case_id], "reference_for"], problem)
            listing = case.listing.model_copy(update={"reference_for": target})
            cases[case_id] = replace(case, listing=listing)
    return cases


@contextmanager
def _blaming(document: Document, at: Location) -> Iterator[Location]:
    try:
        yield at
    except ValueError as error:
        raise document.error(at, str(error)) from None
    except Typo as typo:
        raise document.error([*at, *typo.location], typo.problem) from None


def _within_limit(cases: int) -> int:
    if cases > MOST_CASES:
        raise ValueError(f"this makes {cases:,} cases, and a suite's limit is {MOST_CASES:,}")
    return cases


def _with_issues(cases: list[Case], suite: SuiteFile, document: Document) -> tuple[Case, ...]:
    """Adds the issues that the suite gives by glob to those that the cases name themselves."""
    for issue, patterns in suite.issues.items():
        for pattern in patterns:
            places = [place for place, case in enumerate(cases) if case.listing.answers_to(pattern)]
            if not places:
                raise document.error(["issues", str(issue)], f"no case matches {pattern!r}")
            for place in places:
                listing = cases[place].listing
                issues = tuple(dict.fromkeys([*listing.issues, issue]))
                listing = listing.model_copy(update={"issues": issues})
                cases[place] = replace(cases[place], listing=listing)
    return tuple(cases)


def _suites_to_select_from(
    suite: SuiteFile, document: Document, config: Config, within: tuple[str, ...]
) -> Iterator[Suite]:
    for index, selection in enumerate(suite.select):
        if selection.suite in within:
            raise document.error(["select", index], f"{selection.suite} would select from itself")
        yield load_suite(selection.suite, config, within)


def _selected(suite: SuiteFile, document: Document, others: Sequence[Suite]) -> Iterator[Case]:
    """Other suites' cases keep their timing, so that they stay the same rows."""
    section = next(iter(suite.sections))
    for index, (selection, other) in enumerate(zip(suite.select, others, strict=True)):
        cases = [
            case
            for case in other.cases
            if selection.coverage in ("full", case.coverage)
            and any(map(case.listing.answers_to, selection.cases))
        ]
        if not cases:
            raise document.error(["select", index], f"this selects nothing of {selection.suite}")
        for case in cases:
            listing = case.listing.model_copy(update={"section": section})
            yield replace(case, listing=listing, coverage="quick", borrowed=listing.issues)


def _of_problems(suite: SuiteFile, document: Document) -> Iterator[tuple[int, Case]]:
    """Each as benchdnn runs it, into a destination, and again for the backends that allocate."""
    if others := set(suite.allocating) - set(suite.backends):
        raise document.error(["allocating"], f"{min(others)!r} is not among the suite's `backends`")
    twin = {"backends": suite.allocating, "section": [*suite.sections][-1]}
    total, seen = 0, dict[str, benchdnn.Entry]()
    for index, line in enumerate(suite.problems):
        with _blaming(document, ("problems", index)):
            entries = benchdnn.entries(line)
            total = _within_limit(total + len(entries))
            for entry in (benchdnn.with_own_id(each, seen) for each in entries):
                case = resolve(CaseEntry(**entry | {"op": f"{entry['op']}_into"}), suite)
                # No outputs pile up, so one interval will do. Refilling the destination with
                # poison before every call would decide what is in the cache.
                timing = case.timing.model_copy(update={"hold_bytes": None})
                yield index, replace(case, timing=timing)
                if suite.allocating:
                    entry |= twin | {"id": f"{entry['id']}_allocated"}
                    yield index, resolve(CaseEntry(**entry), suite)


def _of_instances(suite: SuiteFile, config: Config) -> Iterator[Case]:
    """Each section is named after the path that its cases take."""
    unread, found = Workload(op="contract", inputs=()), find_instances(config, suite.sections)
    for strategy, section in suite.sections.items():
        for name, ref in found.items():
            family = name.partition("_")[0]
            labels = Labels(operation=name, dtype="", shape="", layout="", family=family)
            listing = Listing(id=f"{name}/{strategy}", section=strategy, route=None, labels=labels)
            instance = ref.model_copy(update={"strategy": strategy})
            yield Case(listing, unread, section.timing, Route(), "quick", instance)
