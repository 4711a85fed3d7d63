"""How long a user waits for whole commands, beside an earlier release. This needs Linux."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

import panelist
from benchmarks.harness import planted

# Each preset first runs on a small table, which compiles its kernels.
PRESETS = {
    "double-bootstrap": ((222, 448, 49), "--resamples 20"),
    "rls-comparison": ((120, 100, 60), "--repeats 1"),
}


def waits(source, with_presets):
    """Seconds for each command, with the panelist in `source` or else this one."""
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPATH": source or ""}
        environment |= {"NUMBA_CACHE_DIR": f"{folder}/k", "PYTHONPYCACHEPREFIX": f"{folder}/b"}

        def waited(*words):
            start, quiet = time.perf_counter(), {"capture_output": True, "check": True}
            subprocess.run([sys.executable, *words], cwd=folder, env=environment, **quiet)
            return time.perf_counter() - start

        def command(line, times=1):
            return min(
                waited("-m", "panelist", *line.format(turn).split()) for turn in range(times)
            )

        # Installing makes the bytecode, but compiles no kernel.
        waited("-c", "import matplotlib.pyplot, panelist.cli.main; panelist.run")
        panelist.example()[:1].to_csv(Path(folder, "one.csv"), index=False)
        found = {
            "The first demo": command("demo --out first"),
            "A later demo": command("demo --out later{}", 3),
            "Scoring one sample": command("predict first one.csv --out scores{}.csv", 3),
        }
        for name, (shape, options) in PRESETS.items() if with_presets else ():
            for X, y in (planted(40, 12, 20), planted(*shape)):
                table = pd.DataFrame(X).add_prefix("m").assign(outcome=y)
                table.to_csv(Path(folder, "table.csv"), index=False)
                line = f"run table.csv --outcome outcome --preset {name} {options} --overwrite"
                found[f"--preset {name} {options}"] = command(f"{line} --out study")
        return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", help="the src folder of an earlier release")
    parser.add_argument("--cores", type=int, default=1)
    parser.add_argument("--presets", action="store_true")
    given = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: given.cores])
    ours = waits(None, given.presets)
    theirs = waits(given.release, given.presets) if given.release else {}
    for name, own in ours.items():
        other = f" {theirs[name]:.1f} s ({theirs[name] / own:.2f}×) |" if theirs else ""
        print(f"| {name} | {own:.1f} s |{other}")
