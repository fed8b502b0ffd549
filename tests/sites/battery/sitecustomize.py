"""On PYTHONPATH, this unplugs the machine."""

from types import SimpleNamespace

import psutil

psutil.sensors_battery = lambda: SimpleNamespace(power_plugged=False)
