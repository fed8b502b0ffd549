"""Makes one bench target of one tree a worker in the cache."""

import json
import re
import shlex
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from ..build import link_orders
from ..build.adapters import RUST_WORKERS
from ..build.builds import clear_the_host, is_intact, keep_worker, require_linker
from ..build.cargo import Cargo, Compiled, CompileError, rendered, sources_of
from ..build.cargo_settings import debug_info_options, folder_to_run_in, tool_environment
from ..build.mirror import mirror, write_if_changed
from ..build.recipe import cached_build
from ..build.shared_folder import SharedFolder, hold_build_directory
from ..console import Progress
from ..model.base import Unavailable
from ..model.fingerprint import file_fingerprint, fingerprint
from ..model.places import drafted, write_atomically
from ..model.task import Subject
from .built import BenchBuild, BuiltBench
from .recipes import STAND_IN
from .specs import BenchRecipe
from .targets import OWN_MAIN, Repository, Target

CRITERIONS = ("criterion", "codspeed-criterion-compat-walltime")
"""The packages that rustc-wrapper.sh replaces."""
_MARK = b"criterion for tenferro-bench"
"""It is in the worker's hello, which is linked only into a bench that uses criterion."""
_FLAG = re.compile(
    r"^(-[CZ]|--cfg)[\s=]?(?!feature=|metadata|extra-filename|embed-bitcode|incremental)(.+)", re.M
)
_ASKS_GIT = re.compile(r'"git"|\.git/|\b(built|git-version|git2|shadow-rs|vergen\S*) v\d')
_LIBRARIES = ("LD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH")


class OtherHarness(Exception):
    """The target does not use criterion. It must not be started, or it would run all its work."""


def build_bench(
    recipe: BenchRecipe, repository: Repository, target: Target, log: BinaryIO
) -> BenchBuild:
    """Its ids are not listed yet. Raises Unavailable, CompileError or OtherHarness."""
    require_linker()
    with hold_build_directory(recipe.build_directory):
        try:
            return _Build(recipe, repository, target, log).result()
        except CompileError as error:
            clear_the_host(recipe.toolchain, recipe.flags, recipe.build_directory, str(error))
            raise


class _Build:
    def __init__(
        self, recipe: BenchRecipe, repository: Repository, target: Target, log: BinaryIO
    ) -> None:
        self._recipe, self._repository, self._target, self._log = recipe, repository, target, log
        self._shared = SharedFolder(recipe.build_directory)
        asked = target.package.features_among(recipe.features)
        self._features = sorted({*target.required_features, *asked})
        self._selection = ["--features", ",".join(self._features)]
        if not recipe.default_features:
            self._selection.append("--no-default-features")
        self._workspace = Path(repository.workspace_of(target.package))
        self._profile = "bench" if recipe.optimised else "dev"

    def result(self) -> BenchBuild:
        # The crates are resolved every time, so that both sides get today's where no lock says.
        self._resolve(resolving := self._shared.top / "resolving")
        lock = resolving / self._workspace / "Cargo.lock"
        tree, recipe = self._repository.tree, self._recipe
        chosen = [self._target.package.name, *self._selection]
        side = fingerprint(tree.name, file_fingerprint(lock), recipe.settings, chosen)
        record = cached_build(fingerprint(side, self._target.id)) / "bench.json"
        found = BenchBuild.read(record) if is_intact(record.with_name("worker")) else None
        if not (found and found.bench and found.bench.is_whole):
            with drafted(
                record.parent, replacing=True, name=recipe.build_directory.name[:8]
            ) as draft:
                shutil.copy(lock, draft)
                found = self._make(draft, record.parent, cached_build(side).resolve())
                write_atomically(draft / record.name, found.model_dump_json())
        build = found.build.model_copy(update={"source": recipe.resolved.source})
        return found.model_copy(update={"build": build})

    def _cargo(self, source: Path, target: Path, own: Path | None = None) -> Cargo:
        recipe, shared = self._recipe, self._shared
        env = tool_environment(recipe.toolchain, target) | recipe.build_env
        env |= shared.variables(own, recipe.flags) | {"CARGO_INCREMENTAL": "0"}
        env["BENCH_CRITERION"] = str(shared.top / "criterion/src/lib.rs")
        env["CARGO_PROFILE_DEV_DEBUG"] = "false"  # As in a suite's build, whose crates it shares.
        users = [
            shared.top / f"user-{fingerprint(text)}/.cargo/config.toml"
            for text in recipe.cargo_configs
        ]
        for path, text in zip(users, recipe.cargo_configs, strict=True):
            write_if_changed(path, text.encode())
        package = self._target.package
        options = ["--manifest-path", str(source / package.path("Cargo.toml"))]
        # By its folder too, since a dependency may be another version of the package itself.
        options += ["--package", f"{(source / package.folder).as_uri()}#{package.name}"]
        for path in (*users, *(source / name for name in self._configs())):
            options += ["--config", str(path)]
        return Cargo(recipe.toolchain.bin / "cargo", folder_to_run_in(shared.top), env, options)

    def _configs(self) -> Iterator[str]:
        """The repository's cargo configs that apply to the package. Later ones take precedence."""
        package = self._target.package.folder
        for folder in reversed([package, *package.parents]):
            names = (str(folder / ".cargo" / name) for name in ("config", "config.toml"))
            yield from list(filter(self._repository.files.get, names))[:1]

    def _resolve(self, source: Path) -> None:
        """Completes the lock file, and refuses a target that plainly has no criterion."""
        self._repository.tree.export(source)
        cargo = self._cargo(source, self._shared.target)
        try:
            self._crates = cargo.crates(*self._selection)
        except Unavailable as error:
            try:  # What was downloaded earlier may do.
                self._crates = cargo.crates("--offline", *self._selection)
            except (Unavailable, CompileError):
                raise error from None
        criterions = [
            spec for spec in map(_spec_of, self._crates) if spec.split("@")[0] in CRITERIONS
        ]
        if not criterions:
            raise OtherHarness(OWN_MAIN)
        pruned = [word for spec in criterions for word in ("--prune", spec)]
        others = cargo.crates("--offline", *self._selection, *pruned)
        self._unused = sorted({*map(_spec_of, self._crates - others)} - {*criterions})
        text = self._repository.texts([self._target.main]).get(self._target.main, "")
        if "fn main" in text and not re.search(r"(?i)criterion|\bmod |include!", text):
            users = cargo.crates(
                "--offline", *self._selection, "--depth=1", f"--invert={criterions[0]}"
            )
            if len(users) == 2 and any(
                u.startswith(f"{self._target.package.name} v") for u in users
            ):
                raise OtherHarness(OWN_MAIN)

    def _make(self, draft: Path, folder: Path, home: Path) -> BenchBuild:
        shared, top = self._shared, home / "source"
        for part in STAND_IN:
            mirror(RUST_WORKERS / part, shared.top / part)
        shared.lay_out(self._repository.tree)
        with self._with_git(shared.source):
            with shared.noting_reads() as known:
                cargo = self._cargo(shared.source, shared.target)
                cargo, compiled = self._compile(cargo, shared.source, draft)
                known |= compiled.sources(shared.source / self._workspace)
            program = _program_of(compiled)
            if _MARK not in program.read_bytes():
                raise OtherHarness(OWN_MAIN)
            runner, variables = self._as_cargo_starts(cargo, program)
        files = self._files_compiled(compiled)

        target = top / self._workspace / "target"
        if apart := self._needs_its_build(compiled, variables):
            # The other targets of its package share that folder, and keep what they have there.
            self._repository.tree.export(top, but=target)
            for _ in shared.attempts_apart(compiled, target):
                with self._with_git(top):
                    cargo, again = self._compile(self._cargo(top, target, home), top, draft)
                    program = _program_of(again)
                    runner, variables = self._as_cargo_starts(cargo, program)
                if not shared.is_named_in(program):
                    break
            tree = self._repository.tree.of_folder(top, but=target)
        else:
            tree = self._repository.tree.of_folder(shared.source)

        def in_the_copy(text: str) -> str:
            return text.replace(str(shared.source), str(top)).replace(
                str(shared.target), str(target)
            )

        keep_worker(program, draft)
        link_orders.keep_link_inputs(draft, self._recipe.toolchain)
        bench = BuiltBench(
            runner=tuple(map(in_the_copy, runner)),
            program=program if apart else folder / "worker",
            variables={name: in_the_copy(value) for name, value in variables.items()},
            top=top,
            tree=tree,
            folder=top / self._target.package.folder,
            target=target,
            apart=apart,
            compiled=files,
        )
        found = {
            "key": folder.name,
            "features": tuple(self._features),
            "flags": self._flags_in((draft / "arguments").read_text(encoding="utf-8")),
            "rustc": self._recipe.toolchain.version(),
            "lock": file_fingerprint(draft / "Cargo.lock"),
        }
        build = self._recipe.provenance(self._target.id).model_copy(update=found)
        subject = Subject(core=folder.name)
        return BenchBuild(build=build, worker=folder / "worker", subject=subject, bench=bench)

    def _with_git(self, source: Path) -> AbstractContextManager[None]:
        """Only for a build that may ask git, since a clone costs time."""
        scripts = self._repository.texts(
            [p for p in self._repository.files if p.endswith("build.rs")]
        )
        asks = _ASKS_GIT.search(" ".join([*scripts.values(), *self._crates]))
        resolved = self._recipe.resolved
        return resolved.as_a_checkout(source) if asks and resolved.git_dir else nullcontext()

    def _flags_in(self, arguments: str) -> tuple[str, ...]:
        """Those that cargo gave the compiler. A `--cfg` of the config's is no name to publish."""
        typed = " ".join(self._recipe.flags)
        found = []
        for flag, value in _FLAG.findall(arguments):
            if flag != "--cfg":
                found.append(flag + value)
            elif value != "test":
                found.append(f"--cfg={value}" if value in typed else f"--cfg {value}")
        return tuple(found)

    def _compile(self, cargo: Cargo, source: Path, draft: Path) -> tuple[Cargo, Compiled]:
        """Also returns the cargo for which that build is up to date."""
        recipe, lock = self._recipe, source / self._workspace / "Cargo.lock"
        write_if_changed(lock, (draft / "Cargo.lock").read_bytes())
        options = [*cargo.options, *self._selection, "--bench", self._target.name]
        options += ["--profile", self._profile]
        options += debug_info_options(lock, self._profile, recipe.debug_info)
        # Only the real criterion needs these, so they are compiled as quickly as can be.
        tables = (f"profile.{self._profile}.package.{json.dumps(spec)}" for spec in self._unused)
        options += [f"--config={table}.opt-level=0" for table in tables]
        keep_link = recipe.optimised and recipe.debug_info is None
        env = {
            **cargo.env,
            **link_orders.recording(source / self._target.main, draft, keep_link=keep_link),
        }
        title = f"Building {self._target.id} of {recipe.resolved.source.describe()}"
        # A program has one allocator. Only the compiler can tell whether this one brings its own.
        for allocator in ({}, {"BENCH_OWN_ALLOCATOR": "1"}):
            cargo = replace(cargo, env=env | allocator, options=options)
            progress = Progress(title, len(self._crates), ticking=True)
            compiled = cargo.compile(["bench", "--no-run"], self._log, progress)
            if not any("#[global_allocator]" in rendered(error) for error in compiled.errors):
                break
        if compiled.errors:
            raise CompileError(rendered(compiled.errors[0]))
        return cargo, compiled

    def _files_compiled(self, compiled: Compiled) -> dict[str, tuple[str, ...]]:
        source, found = self._shared.source, dict[str, set[str]]()
        for each in compiled.local:
            paths = sources_of(each, source / self._workspace)
            manifest = Path(each["manifest_path"])
            if manifest.is_relative_to(source) and (
                owner := self._repository.owner(str(manifest.relative_to(source)))
            ):
                found.setdefault(
                    "" if each["target"]["kind"] == ["bench"] else owner.name, set()
                ).update(
                    str(path.relative_to(source)) for path in paths if path.is_relative_to(source)
                )
        return {name: tuple(sorted(paths)) for name, paths in found.items()}

    def _as_cargo_starts(
        self, cargo: Cargo, program: Path
    ) -> tuple[tuple[str, ...], dict[str, str]]:
        """The runner and the variables, as cargo shows them. The bench ends at once."""
        text = cargo.with_variables({"BENCH_START": "never", "BENCH_DRAFT": ""}).run(
            "bench", "-vv"
        )[1]
        if not (
            line := re.search(
                r"\n +Running `(.*?) --bench`\n", text.rpartition("Finished")[2], re.S
            )
        ):
            raise CompileError(f"cargo did not start {self._target.id}: {text[-2000:]}")
        words = shlex.split(line[1])
        first = next(at for at, word in enumerate(words) if not re.match(r"\w+=", word))
        return tuple(words[first:-1]), dict(word.partition("=")[::2] for word in words[:first])

    def _needs_its_build(self, compiled: Compiled, variables: dict[str, str]) -> bool:
        """Whether the bench could reach, at run time, a file that the next build would replace."""
        program, inside = _program_of(compiled), f"{self._shared.target}/"
        text = program.read_bytes()
        named = (
            name for name, value in variables.items() if inside in value and name not in _LIBRARIES
        )
        folders = (
            f for name in _LIBRARIES for f in variables.get(name, "").split(":") if inside in f
        )
        of_scripts = (Path(folder) for folder in folders if "/build/" in folder)
        return (
            self._shared.is_named_in(program)
            or any(name.encode() in text for name in named)
            or any(
                {"bin", "dylib", "cdylib"} & {*each["target"]["kind"]} for each in compiled.local
            )
            or any(re.search(r"\.(so|dylib)\b", p.name) for f in of_scripts for p in f.glob("*"))
        )


def _spec_of(crate: str) -> str:
    """From a line of `cargo tree`, such as `clap v4.5.1`."""
    name, version = crate.split()[:2]
    return f"{name}@{version.removeprefix('v')}"


def _program_of(compiled: Compiled) -> Path:
    benches = (each for each in compiled.local if each["target"]["kind"] == ["bench"])
    return Path(next(benches)["executable"])
