"""On PYTHONPATH, this fills the disk between the two files of a raw run."""

import errno
import os
import sys


def fill(event, arguments):
    if event == "os.rename" and str(arguments[1]).endswith("run.yaml"):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


sys.addaudithook(fill)
