"""Runs a command, then prints its wall time, peak memory and processor time on a last line.

A process inherits its parent's peak memory, so the parent of one that is measured must be as small as this.
"""

import os
import sys
import time

if __name__ == "__main__":
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    seconds, megabytes = time.perf_counter() - start, usage.ru_maxrss * bytes_per_unit / 1e6
    print(f"\n{seconds:.4f} {megabytes:.0f} {usage.ru_utime + usage.ru_stime:.4f}", end="")
    sys.exit(os.waitstatus_to_exitcode(status))
