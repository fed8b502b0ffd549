"""The validation matrix, with scripted workers and stand-ins for the energy counters."""

import pytest

from support import add_case, needs_masks, unpadded, write
from tenferro_bench.host import energy

REPORT = "result/lab/matrix/toy/one.md"
MODES = ("latency", "throughput")


@needs_masks
def test_each_case_has_its_result_and_its_costs_in_both_modes(project):
    absent = {"id": "=a|b", "op": "vdot", "inputs": [{"shape": [2]}] * 2}
    project.suite("one", [add_case(4), add_case(8), add_case(16), add_case(32), absent])
    project.script(
        "alpha", faults={4: "slow at first", 8: "hoards", 16: "wrong", 32: "tells its mode"}
    )
    project.bench("run", "toy/one", "--target", "lab", "--matrix", status=1)

    slow, large, wrong, plain, lacked = project.rows(REPORT)
    for mode in MODES:
        results = [row[f"{mode}_result"] for row in (slow, large, wrong, lacked)]
        assert results == ["PASS", "PASS", "FAIL", "UNSUPPORTED"]
        assert float(slow[f"{mode}_compile_ns"]) >= 0.2e9 > float(slow[f"{mode}_call_ns"])
        assert float(large[f"{mode}_host_bytes"]) > 30 << 20 > float(plain[f"{mode}_host_bytes"])
        rate = float(plain[f"{mode}_samples_per_s"]) * float(plain[f"{mode}_call_ns"])
        assert rate == pytest.approx(1e9)
        assert 0 < float(plain[f"{mode}_cores"]) < 1.1
        assert plain[f"{mode}_device_bytes"] == wrong[f"{mode}_call_ns"] == ""
        assert "RAPL" in plain[f"{mode}_power_from"]
    timed = [entry for entry in project.journal() if entry["do"] == "time"]
    assert {(e["mode"], e["hold"] > 1) for e in timed if e["calls"] > 1} == {
        ("latency", False),
        ("throughput", True),
    }
    pids = [entry["pid"] for entry in project.journal() if entry["do"] == "load"]
    assert len(pids) == len(set(pids)) == 8

    page = project.text(REPORT)
    assert (
        "| add | 3 of 4, 1 FAIL |\n| vdot | 0 of 1 |\n| All together | 3 of 5, 1 FAIL |"
        in unpadded(page)
    )
    project.bench("report", status=1)
    assert project.text(REPORT) == page
    project.bench("site")
    assert "3 of 4, 1 FAIL" in project.text("site/reports/lab/matrix/toy/one/index.html")


@pytest.mark.parametrize("watts", [250, 0])
def test_energy_is_the_cards_own_or_empty_with_the_reason(project, watts):
    project.use_cards({"watts": watts})
    project.suite("one", [add_case(4)], device="gpu")
    done = project.bench("run", "gpu/one", "--target", "lab", "--matrix", "--effort", "scan")
    (row,), page = project.rows(done.stdout.strip()), project.text(done.stdout.strip())
    if watts:
        assert float(row["latency_watts"]) == pytest.approx(watts, rel=0.2)
        joules = float(row["latency_watts"]) * float(row["latency_call_ns"]) / 1e9
        assert float(row["latency_joules"]) == pytest.approx(joules)
        assert "Power is read from NVML" in page
    else:
        assert row["latency_watts"] == row["latency_joules"] == ""
        assert "Power and energy are empty: the counter (NVML, the whole card) did not move" in page


def test_rapl_sums_the_packages_alone_and_survives_a_wrap(tmp_path, monkeypatch):
    monkeypatch.setattr(energy, "POWERCAP", tmp_path)
    with pytest.raises(energy.NoCounter, match="no RAPL"):
        energy.start(None)

    def set_to(*microjoules):
        zones = {"0": "package-0", "1": "package-1", "0:0": "core", "2": "psys"}
        for (zone, name), value in zip(zones.items(), microjoules, strict=True):
            files = {"name": name, "energy_uj": value, "max_energy_range_uj": 10**7}
            for file, content in files.items():
                write(tmp_path / f"intel-rapl:{zone}" / file, f"{content}\n")

    set_to(1_000_000, 9_000_000, 0, 0)
    counter = energy.start(None)
    set_to(3_000_000, 500_000, 700_000, 9_000_000)
    assert counter.joules() == pytest.approx(3.5)
