"""On PYTHONPATH, this takes from the harness all that macOS lacks.

psutil may still read /proc, which on Linux is how it does its portable job.
"""

import os
import sys
import traceback

for name in ("sched_getaffinity", "sched_setaffinity"):
    if hasattr(os, name):
        delattr(os, name)


def forbid(event, arguments):
    opens = event in ("open", "os.listdir", "os.scandir", "pathlib.Path.glob")
    linux_only = (
        (opens and str(arguments[0]).startswith(("/proc", "/sys")))
        or (event == "ctypes.dlsym" and arguments[1] == "prctl")
        or (event == "subprocess.Popen" and {"flock", "taskset"} & set(map(str, arguments[1])))
    )
    if linux_only:
        callers = [frame.filename for frame in traceback.extract_stack()]
        ours = next((n for n in reversed(callers) if "-packages" in n or "tenferro_" in n), "")
        if "tenferro_bench" in ours:
            raise RuntimeError(f"only Linux has this: {event} {arguments}")


sys.addaudithook(forbid)
