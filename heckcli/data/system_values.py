"""What c() holds."""

import math
import os
import sys
import time
from pathlib import Path

from heckcli.data.dataset import Dataset


def system_values(data: Dataset, changed: bool, return_code: int, level: float) -> dict[str, float | str]:
    from platform import node

    return {
        "N": float(data.rows),
        "k": float(len(data.variables)),
        "changed": float(changed),
        "rc": float(return_code),
        "pi": math.pi,
        "level": level,
        "epsdouble": sys.float_info.epsilon,
        "maxdouble": sys.float_info.max / 2,
        "stata_version": 18.0,
        "version": 18.0,
        "alpha": " ".join("abcdefghijklmnopqrstuvwxyz"),
        "ALPHA": " ".join("ABCDEFGHIJKLMNOPQRSTUVWXYZ"),
        "current_date": time.strftime("%d %b %Y"),
        "current_time": time.strftime("%H:%M:%S"),
        "pwd": str(Path.cwd()),
        "dirsep": "/",
        "os": {"win32": "Windows", "darwin": "MacOSX"}.get(sys.platform, "Unix"),
        "hostname": node(),
        "username": os.environ.get("USER") or os.environ.get("USERNAME", ""),
    }
