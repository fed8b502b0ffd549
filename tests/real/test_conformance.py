"""Every real worker on every operation. A file in conformance/lacks says what a library lacks."""

import shutil
from fnmatch import fnmatchcase

import pytest
import yaml

from support import HOST, TESTS, run_unoptimised
from tenferro_bench.commands.adapter import CONFORMANCE


@pytest.mark.parametrize(
    "path", sorted(TESTS.glob("conformance/lacks/*.yaml")), ids=lambda p: p.stem
)
def test_each_case_passes_unless_the_library_is_known_to_lack_it(real, path):
    known = yaml.safe_load(path.read_bytes())
    shutil.copy(CONFORMANCE, real.folder / "config/suites/cpu/conformance.yaml")
    settings = ["--backends", ",".join(known["lacks"]), "--threads", min(2, HOST.usable_cpus)]
    settings += ["--effort", "check"]
    if "tenferro" in known:
        settings += ["--tenferro", known["tenferro"]]
    run_unoptimised(real, "cpu/conformance", *settings)

    rows = real.rows("result/trial/local/cpu/conformance.md")
    assert {row["backend"] for row in rows} == known["lacks"].keys()
    found = {(row["backend"], row["case"]) for row in rows if row["status"] != "ok"}
    assert found == {
        (row["backend"], row["case"])
        for row in rows
        if any(fnmatchcase(row["case"], lacked) for lacked in known["lacks"][row["backend"]])
    }
