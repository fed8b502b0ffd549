"""A throw-away project folder, and a stand-in for tenferro's repository."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
import yaml

import in_process
from tenferro_bench.build.toolchain import find_toolchain
from tenferro_bench.catalog.config import load_config
from tenferro_bench.host.identity import this_host
from tenferro_bench.measure.core import Core
from tenferro_bench.measure.pending import PendingRow
from tenferro_bench.measure.round import Member
from tenferro_bench.measure.schedules import Rounds
from tenferro_bench.measure.scratch import Scratch
from tenferro_bench.measure.worker import Worker
from tenferro_bench.model.task import Lane, Subject
from tenferro_bench.store.runs import read_run

TESTS = Path(__file__).parent
ROOT = TESTS.parent
WORKER = TESTS / "scripted_worker.py"

SHIPPED = load_config([], {})
HOST = this_host()
_SHIFT = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:]) % HOST.usable_cpus
OWN_CPUS = HOST.cpu_mask and [*HOST.cpu_mask[_SHIFT:], *HOST.cpu_mask[:_SHIFT]]
"""In the order of use. Tests that run at once would otherwise pin their workers to one CPU."""
SHORT_BATCHES = {"all": {"title": "All", "timing": {"tail_ns": None}}}
"""For a verdict that must be quick and certain. Long batches would meet the other tests."""

needs_two_cpus = pytest.mark.skipif(HOST.usable_cpus < 2, reason="needs two CPUs")
needs_lld = pytest.mark.skipif(sys.platform != "linux", reason="only LLD shuffles")
needs_masks = pytest.mark.skipif(HOST.cpu_mask is None, reason="this system has no CPU masks")


ODD_INSTANCES = {
    "trace": {"format_string": "ii->", "shapes": [[3, 3]]},
    "diagonal": {"format_string": "iij,jk,kll->i", "shapes": [[3, 3, 2], [2, 4], [4, 5, 5]]},
    "transpose": {"format_string": "ijk->kij", "shapes": [[2, 3, 4]]},
    "scalars": {"format_string": ",i,->i", "shapes": [[], [3], []]},
    "ones": {"format_string": "ij,jk,kl->il", "shapes": [[1, 3], [3, 1], [1, 4]]},
    "broadcast": {"format_string": "ij,ij,j->i", "shapes": [[3, 1], [3, 4], [1]]},
    "implicit": {"format_string": "kj,ji", "shapes": [[2, 3], [3, 4]], "dtype": "float32"},
    "complex": {
        "format_string": "αβ,β語,語α->α",
        "shapes": [[2, 3], [3, 4], [4, 2]],
        "dtype": "complex128",
    },
    "outer": {
        "format_string": "i,j,k->kij",
        "shapes": [[2], [3], [4]],
        "dtype": "complex64",
        "paths": {"opt_flops": {"path": [[1], [0, 1, 2]]}},
    },
}


def require(*programs):
    """Skips the test without them. CI installs them all, so there it fails."""
    path = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
    if missing := [name for name in programs if not shutil.which(name, path=path)]:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {', '.join(missing)}")


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    command = ["git", "-C", folder, *identity, "-c", "commit.gpgsign=false", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def unpadded(page):
    """Its tables without the spaces that align them."""
    return re.sub(r" +\|", " |", re.sub(r"\| +", "| ", page))


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return result


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def add_case(length, name=None, **more):
    return {"id": name or f"add_{length}", "op": "add", "inputs": [{"shape": [length]}] * 2, **more}


def measure_alone(tasks, launch, log, folder):
    """The tasks' rows, with no workflow around them and no waiting."""
    lane = Lane(subject=Subject(core="alone"), host=HOST.key, threads=launch.threads)
    worker, scratch = Worker(launch, log), Scratch(folder)
    rows = [PendingRow(lane.row_key(task), task, scratch) for task in tasks]
    steady = SimpleNamespace(read=lambda: 1, best_ns=1, remember=lambda: None)
    rounds = Rounds([[Member(worker, row)] for row in rows], Core(steady, 0), "test")
    rounds.run()
    return list(map(rounds.result, rows))


def run_unoptimised(project, *arguments, status=0):
    config = ["--config-file", project.base / "unoptimised.yaml"]
    return project.bench("run", *arguments, *config, status=status)


class Repository:
    """Two tiny crates. tenferro-cpu depends on tenferro-tensor, and is the one that changes."""

    def __init__(self, folder):
        self.folder = folder
        package = '[package]\nname = "{}"\nversion = "0.9.0"\nedition = "2024"\n'
        write(folder / "Cargo.toml", '[workspace]\nmembers = ["crates/*"]\nresolver = "3"\n')
        write(folder / "crates/tensor/Cargo.toml", package.format("tenferro-tensor"))
        write(folder / "crates/tensor/src/lib.rs", "")
        dependency = '[dependencies]\ntenferro-tensor = { path = "../tensor" }\n'
        write(folder / "crates/cpu/Cargo.toml", package.format("tenferro-cpu") + dependency)
        git(folder, "init", "--quiet", "--initial-branch", "main")
        self.first = self.commit("first")

    def edit(self, name, slowdown=0, more="", others=()):
        """`slowdown` is in per cent, for an add of 8 elements, and `others` are by length."""
        library = (TESTS / "standin/library.rs").read_text().replace("= 0;", f"= {slowdown};")
        library = library.replace("&[];", f"&{list(dict(others).items())};")
        source = f'pub const NAME: &str = "{name}";\n{library}{more}'
        write(self.folder / "crates/cpu/src/lib.rs", source)

    def commit(self, name, **changes):
        self.edit(name, **changes)
        return self.commit_as_it_is(name)

    def commit_as_it_is(self, name):
        git(self.folder, "add", "--all")
        git(self.folder, "commit", "--quiet", "--message", name)
        return git(self.folder, "rev-parse", "HEAD")


def _checked(done, status):
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stdout + done.stderr, done.stdout + done.stderr
    return done


class Project:
    """A copy of the checkout with a profile `lab`, and scripted backends `alpha` and `beta`.

    Its commands run as in_process.py says or, if `apart` is set, as a user's do.
    """

    def __init__(self, base, name="project"):
        self.base, self.folder, self.apart = base, base / name, False
        self.inline_workers, self.stands_in = True, None
        self.look_s = 0.02
        """How long a bench runs to show its state."""
        self.quiet_host = True
        """Whether the other tests are kept from counting as a busy host."""
        self.slowness = lambda seconds: 1
        """How many times its best time the probe takes, at a time of the clock."""
        self._seen_runs, self._seen_logs = set(), set()
        ignore = shutil.ignore_patterns(
            "target", "suites", "schemas", "targets.yaml", "__pycache__"
        )
        for part in ("workflow", "config", "data/instances", "data/trees", "envs", "profiles"):
            shutil.copytree(ROOT / part, self.folder / part, False, ignore, shutil.copyfile)
        for part in ("Snakefile", ".gitignore"):
            shutil.copy(ROOT / part, self.folder)
        self.env = os.environ | {
            "PYTHONPATH": str(self.folder / "workflow/scripts"),
            "TENFERRO_BENCH_CACHE": str(base / "cache"),
            "TENFERRO_BENCH_LOCK": str(base / "lock"),
        }
        self.env.pop("COLUMNS", None)
        self.config = {
            "tenferro": "0.9.0",
            "declared_backends": {name: self.scripted(name) for name in ("alpha", "beta")},
            "cpus": OWN_CPUS,
            "wait_s": 0,
            "targets": {"lab": {"suites": ["toy/*"]}, "local": {"suites": ["toy/*"], "threads": 1}},
        }
        self.configure()
        self.suite("one", [add_case(4), add_case(8)])

    def scripted(self, name):
        script, journal = self.base / f"{name}.json", self.base / "journal"
        env = {"NAME": name, "SCRIPT": str(script), "JOURNAL": str(journal)}
        return {"command": [sys.executable, "-S", str(WORKER)], "env": env, "watch": []}

    def use_standin(self):
        """Makes `tenferro` a real cargo build of a stand-in repository."""
        repository = Repository(self.base / "tenferro rs")
        env = self.scripted("tenferro")["env"] | {"PYTHON": sys.executable, "WORKER": str(WORKER)}
        self.config["declared_backends"]["tenferro"] = {"env": env}
        toolchain = find_toolchain("pinned")
        assert toolchain.installed, "run the tests with ./bench test, which installs Rust"
        rust = {"toolchain": str(toolchain.bin.parent), "adapter": str(TESTS / "standin/adapter")}
        self.configure(tenferro=str(repository.folder), rust=rust)
        return repository

    def use_native_standin(self):
        """As `use_standin`, with a worker that is all Rust: it starts at once, and has layouts."""
        repository = self.use_standin()
        self.configure(rust=self.config["rust"] | {"adapter": str(TESTS / "standin/native")})
        self.suite("one", [add_case(4), add_case(8)], ["tenferro"], sections=SHORT_BATCHES)
        return repository

    def use_python_library(self, name):
        """Writes the least that a library of the Python worker needs, with an add and a sum."""
        package = self.folder / f"workflow/workers/python/on_{name}"
        families = {
            "elementwise": "'add': lambda _: lambda a, b: a + b",
            "reduction": "'sum': lambda _: lambda a: a.sum()",
        }
        write(package / "families/__init__.py", "")
        for family, entry in families.items():
            write(package / f"families/{family}.py", f"OPERATIONS = {{{entry}}}\n")
        parts = {
            "hello": "lambda: {'library': 'mine', 'version': '1'}",
            "open_device": "lambda device: None",
            "use": "lambda threads, tf32: {}",
            "place": "lambda values, device: values",
            "awaited": "lambda call, inputs, device: (call, None)",
            "describe": "lambda output, inputs: (output, {})",
        }
        write(package / "__init__.py", "\n".join(f"{key} = {code}" for key, code in parts.items()))

    def use_cards(self, *cards):
        """Gives the host stand-in GPUs, and moves the backends and the profile `lab` onto them."""
        write(self.base / "cards.json", json.dumps(cards or None))
        self.env["CARDS"] = str(self.base / "cards.json")
        self.env["PYTHONPATH"] += f"{os.pathsep}{TESTS / 'sites/cards'}"
        for name in ("CUDA_VISIBLE_DEVICES", "GPU_BENCH_DEVICE"):
            self.env.pop(name, None)
        for backend in self.config["declared_backends"].values():
            backend["device"] = "cuda"
        self.config["targets"]["lab"]["suites"] = ["gpu/*"]
        self.configure()

    def verdicts(self, report):
        return {row["case"]: row["verdict"] for row in self.rows(report)}

    def configure(self, **keys):
        self.config |= keys
        write(self.folder / "config/config.yaml", yaml.safe_dump(self.config))

    def suite(self, name, cases, backends=("alpha",), device="toy", **more):
        content = {"backends": list(backends), "cases": cases, **more}
        write(self.folder / f"config/suites/{device}/{name}.yaml", yaml.safe_dump(content))

    def script(self, name, **script):
        write(self.base / f"{name}.json", json.dumps(script))

    def start(self, module, *arguments, **options):
        words = list(map(str, arguments))
        options |= {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        if not self.apart:
            return in_process.start(self, module, words, **options)
        command = [sys.executable, "-m", module, *words]
        return subprocess.Popen(command, cwd=self.folder, env=self.env, **options)

    def finish(self, process, status=0):
        out, err = process.communicate(timeout=3600 if self.apart else 120)
        return _checked(
            subprocess.CompletedProcess(process.args, process.returncode, out, err), status
        )

    def run(self, module, *arguments):
        """Whatever its exit status."""
        if not self.apart:
            return in_process.run(self, module, list(map(str, arguments)))
        process = self.start(module, *arguments)
        out, err = process.communicate(timeout=3600)
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def bench(self, *arguments, status=0):
        return _checked(self.run("tenferro_bench.cli", *arguments), status)

    def snakemake(self, *arguments, status=0):
        return _checked(self.run("snakemake", *arguments), status)

    def use_site(self, name):
        """Runs commands in processes of their own, which start with a folder of tests/sites."""
        self.env["PYTHONPATH"] += f"{os.pathsep}{TESTS / 'sites' / name}"
        self.apart = True

    def edit(self, path, old, new):
        text = self.text(path)
        assert old in text, f"{path} has no {old!r}"
        write(self.folder / path, text.replace(old, new, 1))

    def planned(self, *arguments):
        """The jobs of a dry run, as counts by rule, and all that it printed."""
        done = self.snakemake("-n", *arguments)
        text = done.stdout + done.stderr
        counts = re.findall(r"^(?!total)([a-z_]+) +(\d+)$", text, re.M)
        return {rule: int(count) for rule, count in counts}, text

    def text(self, path):
        return (self.folder / path).read_text(encoding="utf-8")

    def rows(self, report):
        with (self.folder / report).with_suffix(".csv").open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file, strict=True))

    def journal(self):
        path = self.base / "journal"
        lines = path.read_text().splitlines(keepends=True) if path.exists() else []
        return [json.loads(line) for line in lines if line.endswith("\n")]

    def measured(self):
        """The (backend, size) of each case loaded since this was last asked."""
        loads = {(e["name"], e["size"]) for e in self.journal() if e["do"] == "load"}
        (self.base / "journal").unlink(missing_ok=True)
        return loads

    def stored(self):
        """Every file of every raw run, with its bytes."""
        files = (self.folder / "data/results").glob("*/*/*/[!.]*/*")
        return {path: path.read_bytes() for path in files}

    def newly_stored(self):
        """The (backend, size) of each row of the suites' runs since this was last asked."""
        root = self.folder / "data/results"
        new = set(root.glob("*/toy/*/[!.]*")) - self._seen_runs
        self._seen_runs |= new
        return sorted(
            (stored.run.backend, row.task.workload.inputs[0].shape[0])
            for stored in (read_run(str(folder), root) for folder in new)
            for row in stored.rows.values()
        )

    def compiled(self):
        """The crates that cargo has compiled since this was last asked."""
        new = set(self.folder.glob("work/build/**/*.log")) - self._seen_logs
        self._seen_logs |= new
        return sorted(n for log in new for n in re.findall(r"Compiling (\S+)", log.read_text()))
