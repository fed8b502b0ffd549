import pytest
from hypothesis import given
from hypothesis import strategies as st

from tenferro_bench.catalog.config import load_config
from tenferro_bench.host.cluster import resources
from tenferro_bench.model.base import UserError


def slurm(**keys):
    return load_config([], {"slurm": keys}).slurm


@given(st.integers(0, 9), st.integers(1, 23), st.integers(0, 59))
def test_every_form_of_a_time_limit_gives_the_same_minutes(days, hours, minutes):
    total = (days * 24 + hours) * 60 + minutes
    forms = [total, f"{total // 60}:{minutes:02}:00", f"{days}-{hours:02}:{minutes}"]
    assert {slurm(time=form).time for form in forms} == {total}


@pytest.mark.parametrize("typed", ["64G", "64gb", "64 GiB", 65536, "65536M", "0.0625T"])
def test_memory_is_in_powers_of_two_as_in_slurm(typed):
    assert slurm(memory=typed).memory == 65536


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"time": "2:30"}, "write 2:30:00"),
        ({"time": "soon"}, "give minutes"),
        ({"memory": "lots"}, "such as 64G"),
        ({"partiton": "gpu"}, "partition"),
    ],
)
def test_a_typo_names_its_mend(keys, cause):
    with pytest.raises(UserError, match=cause):
        slurm(**keys)


def test_a_cpu_suite_asks_for_no_gpu_and_unset_keys_are_left_to_slurm():
    asked = resources(slurm(gpu_type="h100", qos="long"), "cpu", 4)
    assert asked == {"qos": "long", "mem_mb": 49152, "runtime": 240, "cpus_per_task": 4}
