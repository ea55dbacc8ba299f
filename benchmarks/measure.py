"""Run a command with its output in a file, and print what it cost, as JSON.

    python measure.py OUTPUT COMMAND...

A child's peak memory starts at its parent's, so the parent is this small process.
"""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path

if __name__ == "__main__":
    with Path(sys.argv[1]).open("wb") as output:
        started = time.perf_counter()
        status = subprocess.call(sys.argv[2:], stdin=subprocess.DEVNULL, stdout=output)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    cost = {
        "cpu_seconds": usage.ru_utime + usage.ru_stime,
        "wall_seconds": time.perf_counter() - started,
        "peak_mib": usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10),
    }
    print(json.dumps(cost))
    sys.exit(status)
