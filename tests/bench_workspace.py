"""A repository with criterion benches, which cargo builds with no network."""

from support import TESTS, git, write
from tenferro_bench.build.toolchain import find_toolchain

SOURCES = TESTS / "standin/benches"
PACKAGE = '[package]\nname = "{}"\nversion = "{}"\nedition = "2024"\n'


def bench_of(**routines):
    """The source of a target with one id for each routine."""
    lines = (
        f'c.bench_function("{name}", |b| b.iter(|| {code}));' for name, code in routines.items()
    )
    return (
        f"fn all(c: &mut criterion::Criterion) {{ {' '.join(lines)} }}\n"
        "criterion::criterion_group!(group, all);\ncriterion::criterion_main!(group);\n"
    )


WORK = "spinner::work()"
PLAIN = bench_of(work=WORK, steady="spinner::spin(10)")


def verdicts(rows):
    return {case: row["verdict"] for case, row in rows.items()}


class Workspace:
    """Its package `spinner` is no default member. Its criterion is in git, and only lists ids."""

    def __init__(self, project):
        self.project, self.folder = project, project.base / "my repo"
        self.package, self.criterion = self.folder / "crates/spinner", project.base / "criterion"
        write(self.criterion / "Cargo.toml", PACKAGE.format("criterion", "0.5.1"))
        write(self.criterion / "src/lib.rs", (SOURCES / "criterion.rs").read_text())
        for folder in (self.criterion, self.folder):
            folder.mkdir(exist_ok=True)
            git(folder, "init", "--quiet", "--initial-branch", "main")
        self._commit_all(self.criterion, "first")

        members = 'members = ["crates/*"]\ndefault-members = ["crates/other"]\nresolver = "3"\n'
        write(self.folder / "Cargo.toml", f"[workspace]\n{members}")
        write(self.folder / "crates/other/Cargo.toml", PACKAGE.format("other", "1.0.0"))
        write(self.folder / "crates/other/src/lib.rs", "")
        dependency = f'[dev-dependencies]\ncriterion = {{ git = "{self.criterion.as_uri()}" }}\n'
        write(self.package / "Cargo.toml", PACKAGE.format("spinner", "1.0.0") + dependency)
        self.set_cost(10)
        project.configure(rust={"toolchain": str(find_toolchain("pinned").bin.parent)})

    def append(self, path, text):
        write(path, (path.read_text() if path.exists() else "") + text)

    def set_cost(self, microseconds, more=""):
        library = (SOURCES / "lib.rs").read_text().replace("= 10;", f"= {microseconds};")
        write(self.package / "src/lib.rs", library + more)

    def write_bench(self, name, source=None, settings=""):
        path = self.package / f"benches/{name}.rs"
        if not path.exists():
            table = f'[[bench]]\nname = "{name}"\nharness = false\n{settings}\n'
            self.append(self.package / "Cargo.toml", table)
        write(path, source or (SOURCES / path.name).read_text())

    def commit(self, subject="a change"):
        return self._commit_all(self.folder, subject)

    def _commit_all(self, folder, subject):
        git(folder, "add", "--all")
        git(folder, "commit", "--quiet", "--message", subject)
        return git(folder, "rev-parse", "HEAD")

    def run(self, command, *arguments, bench="*", status=0):
        chosen = ["--repo", self.folder, "--bench", bench]
        return self.project.bench(command, *chosen, *arguments, status=status)

    def compare(self, *arguments, **options):
        """The report's text, and its rows by id."""
        report = self.run("compare", *arguments, **options).stdout.splitlines()[-1]
        return self.project.text(report), {row["case"]: row for row in self.project.rows(report)}

    def files(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}
