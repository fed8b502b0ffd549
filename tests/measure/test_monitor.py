"""The count of busy CPUs, which is the only guard where workers cannot be pinned."""

import os
import shutil
import subprocess
import time

import psutil
import pytest

from support import wait_until
from tenferro_bench.host.identity import best_first
from tenferro_bench.measure.descendants import MARK, Descendants
from tenferro_bench.measure.monitor import Monitor, Usage
from tenferro_bench.measure.process import Launch, RowFailed


def watch_of_this_process():
    (descendants := Descendants()).follow(os.getpid(), lambda _: None)
    return Monitor(descendants, Launch((), threads=1, cpus=None, env={}, timeout_s=1))


def watch_with(busy_cpus):
    watch = watch_of_this_process()
    watch.usage = lambda: Usage(now := time.perf_counter_ns(), int(now * busy_cpus), None)
    return watch


def test_fault_04_unpinned_a_second_busy_thread_fails():
    with pytest.raises(RowFailed, match=r"asked for 1 thread\(s\), it kept 2.0 CPUs busy"):
        watch_with(2).check_busy(Usage(10, 20, None), lambda: time.sleep(0.01))


def test_one_coarse_reading_of_cpu_time_does_not_convict():
    assert watch_with(1).check_busy(Usage(10, 20, None), lambda: time.sleep(0.01))


def test_cpu_time_is_really_seen():
    watch = watch_of_this_process()
    start, begun = watch.usage(), time.process_time()
    while time.process_time() - begun < 0.1:
        pass
    assert watch.usage().since(start).cpu_ns == pytest.approx(0.1e9, rel=0.3)


def test_workers_get_distinct_cores_of_one_node_first():
    places = {cpu: ("a" if cpu % 4 < 2 else "b", str(cpu % 4)) for cpu in range(8)}
    assert best_first(places) == (1, 0, 2, 3, 4, 5, 6, 7)
    del places[1], places[5]
    assert best_first(places)[:2] == (2, 3)


def test_a_helper_that_is_first_seen_in_the_middle_of_exec_is_found_later(monkeypatch):
    descendants = Descendants()
    with subprocess.Popen([shutil.which("sleep"), "60"], env={MARK: descendants.mark}) as helper:
        try:
            wait_until(psutil.Process(helper.pid).environ)
            with monkeypatch.context() as patch:
                patch.setattr(psutil.Process, "environ", lambda _: {})
                descendants.refresh()
            assert not descendants.processes
            descendants.refresh()
            assert [each.pid for each in descendants.processes] == [helper.pid]
        finally:
            helper.kill()
