"""`watch` and `bisect` on seeded histories, against a `compare` that knows the truth."""

import math
import random
from dataclasses import dataclass, replace

import pytest

from tenferro_bench.bisection.comparer import Comparer
from tenferro_bench.bisection.search import Change, blame, blame_around_reverts, left_over
from tenferro_bench.model.base import Stop
from tenferro_bench.model.comparison import RowName
from tenferro_bench.model.run import Source
from tenferro_bench.model.watch import Watch
from tenferro_bench.watching.judging import Judging

WORKS, THRESHOLD = "abc", 0.05
SLACK = (1 + THRESHOLD) * 1.03**2
"""A row may be this much slower with no regression: the threshold, and what `same` allows."""


@dataclass(frozen=True)
class Commit:
    subject: str
    factors: dict
    """What it multiplies each work's cost by."""
    renames: str = ""
    new_api: float = 0
    """If set, no earlier bench serves it, and its own does this many times the work."""
    is_broken: bool = False
    error: str = "broken"


@dataclass(frozen=True)
class State:
    parent: str | None
    commit: Commit
    costs: dict
    ids: dict
    api: int = 0
    scale: float = 1


def row_of(name):
    return RowName(suite="p/t", case=name, backend="criterion", threads=None)


class World(Comparer):
    """Stands for the branch, and for the comparisons of its commits."""

    anchor = None

    def __init__(self, seed):
        self.random, self.states, self.line, self.gone = random.Random(seed), {}, [], set()
        self.accepted, self.made, self.kill_at, self.disk_is_full = {}, set(), None, False
        self.tag = None
        self.push(Commit("root", {}))
        self.push(Commit("second", {}))

    def push(self, commit):
        name = f"{len(self.states):012}"
        if self.line:
            old = self.states[self.head]
        else:
            old = State(None, commit, dict.fromkeys(WORKS, 1), {w: w for w in WORKS})
        self.states[name] = State(
            self.head if self.line else None,
            commit,
            {w: cost * commit.factors.get(w, 1) for w, cost in old.costs.items()},
            {w: each + "x" * (w == commit.renames) for w, each in old.ids.items()},
            old.api + bool(commit.new_api),
            old.scale * (commit.new_api or 1),
        )
        self.line.append(name)

    def force_push(self):
        """Rewords the last commits, and may drop one."""
        cut = self.random.randrange(max(1, len(self.line) - 6), len(self.line))
        old, self.line = self.line[cut:], self.line[:cut]
        dropped = self.random.choice([None, *old[1:]])
        for name in old:
            if name != dropped or self.states[name].commit.new_api:
                self.push(self.states[name].commit)
        if self.random.random() < 0.3:
            self.gone |= set(old)
        self.tag = self.tag if self.tag in self.line else None

    def a_day(self):
        for _ in range(self.random.randrange(5)):
            work, subject = self.random.choice(WORKS), f"change {len(self.states)}"
            step = self.random.uniform(1.3, 3)
            slow = [s.commit for s in map(self.states.get, self.line) if is_a_step(s.commit)]
            undone = {w: 1 / f for w, f in self.random.choice(slow).factors.items()} if slow else {}
            kinds = [
                (5, Commit(subject, {})),
                (2, Commit(subject, {work: step})),
                # Along first parents, a merge is one commit with all that its branch did.
                (1, Commit(subject, dict.fromkeys(self.random.sample(WORKS, 2), step))),
                (4, Commit(subject, {work: 1.02})),
                (1, Commit(subject, {work: 1 / step})),
                (1, Commit(subject, undone)),
                (1, Commit(f"Revert {subject}", undone)),
                (1, Commit(subject, {}, renames=work)),
                (0.4, Commit(subject, {}, new_api=self.random.choice([0.3, 1]))),
                (1, Commit(subject, {}, is_broken=True)),
            ]
            weights, commits = zip(*kinds, strict=True)
            self.push(self.random.choices(commits, weights)[0])
        if self.random.random() < 0.15:
            self.force_push()
        if self.random.random() < 0.15:
            self.tag = self.head
        self.kill_at = self.random.choice([*[None] * 8, 1, 3])
        self.disk_is_full, self.made = self.random.random() < 0.08, set()

    @property
    def head(self):
        return self.line[-1]

    def has(self, commit):
        return commit not in self.gone

    def _path(self, commit):
        return [*self._path(parent), commit] if (parent := self.states[commit].parent) else [commit]

    def ancestors(self, commit):
        return set(self._path(commit))

    def parent_of(self, commit):
        return self.states[commit].parent or commit

    def between(self, good, bad):
        path = self._path(bad)
        fork = max(at for at, each in enumerate(path) if each in self.ancestors(good))
        return {each: self.states[each].commit.subject for each in path[fork:]}

    def first_reference(self, head):
        return self.tag if self.tag not in (None, head) else self.parent_of(head)

    def patch_of(self, commit):
        return self.states[commit].commit.subject

    def source_of(self, commit):
        return Source(origin="local", commit=commit)

    def changes(self, good, bad, rows=(), bench=None):
        assert self.gone.isdisjoint([good, bad, bench])
        self.made.add((good, bad, frozenset(rows), bench))
        if len(self.made) == self.kill_at:
            raise Stop("killed")
        sides = self.states[good], self.states[bad]
        names = [row.case for row in rows] or sorted({i for s in sides for i in s.ids.values()})
        return {row_of(name): self._truth(name, *sides, self.states.get(bench)) for name in names}

    def _truth(self, name, good, bad, bench):
        owners = [each for each in (good, bad, bench) if each and name in each.ids.values()]
        is_listed = bad in owners or bad.commit.is_broken
        row = Change(
            is_listed=is_listed, threshold=THRESHOLD, acceptances=self.accepted.get(name[0], {})
        )
        if self.disk_is_full and name[0] == "a":
            return replace(row, verdict="unavailable", is_unfinished=True, doubt="the disk is full")
        if bad.commit.is_broken:
            return replace(
                row,
                verdict="failed",
                reason=bad.commit.error,
                newly_fails=not good.commit.is_broken,
            )
        if not any(each.api == bad.api for each in owners):
            return row
        row = replace(row, works=True)
        if good.commit.is_broken:
            return replace(row, verdict="failed")
        if good.api != bad.api and good not in owners:
            return replace(row, verdict="added")
        ratio = bad.costs[name[0]] * bad.scale / (good.costs[name[0]] * good.scale)
        low, high = ratio / 1.003, ratio * 1.003
        verdict = "faster" if high < 0.99 else "same"
        verdict = "changed" if good.api != bad.api else verdict
        verdict = "slower" if low > 1 + THRESHOLD else verdict
        row = replace(row, bench_changed=good.api != bad.api)
        return replace(row, verdict=verdict, ratio=ratio, interval=(low, high))


def is_a_step(commit):
    return any(factor > 1.2 for factor in commit.factors.values())


def works_in(rows):
    return {row.case[0] for row in rows}


def check_the_blame(world, watch):
    blamed = []
    for each in (each for each in watch.regressions if each.suspects):
        commits = [world.states[name].commit for name in each.suspects]
        if each.kind == "failure":
            assert commits[0].is_broken, "a sound commit is blamed"
            continue
        for work in works_in(each.rows):
            slowed = math.prod(c.factors.get(work, 1) for c in commits) > 1.01
            assert slowed, "a sound commit is blamed"
        is_simple = not world.states[world.head].api and not any(c.is_broken for c in commits)
        assert len(commits) == 1 or not is_simple
        blamed.append(commits[-1].subject)
    return blamed


def play(seed):
    """Returns how many planted steps were announced."""
    world, watch = World(seed), Watch(format=1, subject="", started="")
    best, last, was_quiet, announced, before = None, None, False, 0, watch
    for _ in range(12):
        if watch.judged:
            world.a_day()
        if watch.open and world.random.random() < 0.2:
            for work in works_in(world.random.choice(watch.open).rows):
                world.accepted.setdefault(work, {})[f"reason {len(world.states)}"] = 3
        head = world.states[world.head]
        try:
            watch = Judging(world, world, watch, world.head).run()
        except Stop:
            continue
        blamed = check_the_blame(world, watch)
        spent = [{c.accepted_by for c in r.changes} - {None} for r in watch.regressions]
        assert sum(map(len, spent)) == len(set().union(*spent)), "an acceptance is spent twice"
        unjudged = works_in(row for each in watch.not_judged for row in each.rows)
        lost = works_in(row for each in watch.not_judged if each.is_lost for row in each.rows)
        best = best or dict(head.costs)
        if head.commit.is_broken:
            assert watch.open or watch.not_judged
            best |= dict.fromkeys(lost, math.inf)
            continue

        states = {
            (c.row.case[0], c.state, c.accepted_by, r.number)
            for r in watch.regressions
            for c in r.changes
        }
        earlier = {
            (c.row.case[0], c.state, c.accepted_by, r.number)
            for r in before.regressions
            for c in r.changes
        }
        excused = {work for work, state, *_ in states - earlier if state == "accepted"}
        regressed = {work for work, state, *_ in states if state == "open"}
        for work, cost in head.costs.items():
            if work in lost | excused:
                best[work] = math.inf if world.disk_is_full and work == "a" else cost
            elif work not in unjudged:
                assert cost / best[work] < SLACK or work in regressed, (
                    "a slowdown is not on the page"
                )
                best[work] = min(best[work], cost)

        # Tonight's steps, if nothing since the last head hides them.
        if last in world.line and not (unjudged or before.not_judged):
            new = [world.states[each].commit for each in world.line[world.line.index(last) + 1 :]]
            for commit in filter(is_a_step, new):
                hidden = any(
                    c.is_broken or c.factors.get(work, 1) < 1
                    for c in new
                    for work in commit.factors
                )
                assert hidden or blamed.count(commit.subject) == 1, "a step is not told once"
                announced += not hidden
        is_quiet = head.costs == (last and world.states[last].costs) and not watch.open
        is_quiet = is_quiet and head.ids == world.states[last].ids and not watch.not_judged
        is_level = all(cost == best[work] for work, cost in head.costs.items())
        if is_quiet and was_quiet and is_level and head.api == world.states[last].api:
            assert len(world.made) <= 2, "a quiet night makes too many comparisons"
        last, was_quiet, before = world.head, is_quiet and is_level, watch
    return announced


@pytest.mark.parametrize("first", range(0, 1000, 250))
def test_every_slowdown_is_on_the_page_and_no_sound_commit_is_blamed(first):
    announced = 0
    for seed in range(first, first + 250):
        try:
            announced += play(seed)
        except AssertionError as error:
            raise AssertionError(f"with the seed {seed}, {error}") from error
    assert announced > 100


@pytest.mark.parametrize("seed", range(5))
def test_bisection_gives_each_culprit_its_own_change_and_accounts_for_the_whole(seed):
    world, row = World(seed), row_of("a")
    factors = [world.random.choice([1, 1, 1, 1, 1.25, 1.5]) for _ in range(40)]
    for number, factor in enumerate(factors):
        world.push(Commit(str(number), {"a": factor}))
    compare = world.step_of(row, [row], world.head)
    culprits = blame(world.line, compare)
    assert [each.change.ratio for each in culprits] == pytest.approx([f for f in factors if f > 1])
    assert not left_over(compare(world.line[0], world.head), culprits)
    assert left_over(compare(world.line[0], world.head), culprits[1:]).verdict == "slower"


def nights(*days, world=None):
    """Returns the state of each regression, by the subject of its commit."""
    world, watch = world or World(0), Watch(format=1, subject="", started="")
    for day in ([], *days):
        for step in day:
            step(world) if callable(step) else world.push(step)
        watch = Judging(world, world, watch, world.head).run()
    return {[*each.suspects.values()][-1]: each.state for each in watch.regressions}


SLOW, REVERT, OTHER = Commit("A", {"a": 2}), Commit("Revert A", {"a": 0.5}), Commit("B", {"a": 2})


def test_a_slowdown_that_takes_the_place_of_a_reverted_one_is_another():
    world = World(0)
    assert nights([SLOW], [REVERT, OTHER], world=world) == {"A": "mended", "B": "open"}
    compare = world.step_of(row := row_of("a"), [row], world.head)
    culprits = blame_around_reverts(world.between(world.line[0], world.head), compare)
    assert [each.change.ratio for each in culprits] == [2, 0.5, 2]


def test_a_commit_that_is_reverted_already_is_not_blamed():
    assert nights([SLOW, REVERT, OTHER]) == {"B": "open"}


@pytest.mark.parametrize("factor", [2, 3])
def test_a_revert_excuses_only_the_commit_that_it_takes_back(factor):
    day = Commit("Add", {"a": factor}), Commit("Add more", {"a": 2}), Commit("sound", {})
    assert nights([*day, Commit('Revert "Add more"', {"a": 0.5}), OTHER]).keys() == {"Add", "B"}


def test_a_revert_of_part_of_a_slowdown_does_not_excuse_the_rest():
    assert nights([Commit("A", {"a": 6}), REVERT, OTHER]).keys() == {"A", "B"}


def test_a_revert_of_part_of_one_slowdown_does_not_excuse_a_smaller_one():
    day = Commit("Add", {"a": 2}), Commit("Add more", {"a": 6}), Commit("sound", {})
    assert "Add" in nights([*day, Commit('Revert "Add more"', {"a": 0.5}), OTHER])


def test_a_failure_that_takes_the_place_of_a_mended_one_is_another():
    first, second = (Commit(name, {}, is_broken=True, error=name) for name in "AB")
    assert nights([first], [Commit("mend", {}), second]) == {"A": "mended", "B": "open"}


def test_an_amended_commit_is_accepted_only_at_its_new_size():
    def amend(world):
        world.line.pop()
        world.push(Commit("A", {"a": 8}))

    def accept(world):
        world.accepted["a"] = {"key": 2.5}

    assert nights([SLOW], [accept]) == {"A": "accepted"}
    assert nights([SLOW], [accept], [amend]) == {"A": "open"}


def test_a_slowdown_behind_a_failure_is_found_after_the_bench_has_changed():
    days = [SLOW, Commit("P", {}, is_broken=True)], [Commit("mend", {}), Commit("C", {}, new_api=1)]
    assert nights(*days) == {"P": "mended", "A": "open"}


def test_each_commit_that_breaches_a_limit_is_named():
    counts = [0, 0, 3, 3, 23, 23]
    found = blame(
        range(6),
        lambda a, b: Change(ratio=1, works=True, over_the_limit=counts[b] - counts[a]),
        "allocations",
    )
    assert [(*each.commits, each.change.over_the_limit) for each in found] == [(2, 3), (4, 20)]
