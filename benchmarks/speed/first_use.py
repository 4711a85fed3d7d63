"""How long a user waits for the first demo, for the next, and for one sample's score."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import panelist


def waited(folder, *words):
    caches = {"NUMBA_CACHE_DIR": f"{folder}/kernels", "PYTHONPYCACHEPREFIX": f"{folder}/bytecode"}
    environment = os.environ | caches | {"PYTHONDONTWRITEBYTECODE": ""}
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, *words], cwd=folder, env=environment, capture_output=True, check=True
    )
    return time.perf_counter() - start


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        # Installing makes the bytecode, but compiles no kernel.
        waited(folder, "-c", "import matplotlib.pyplot, panelist.cli.main; panelist.run")
        panelist.example()[:1].to_csv(Path(folder, "one.csv"), index=False)
        for name in ("first", "second"):
            seconds = waited(folder, "-m", "panelist", "demo", "--out", name)
            print(f"The {name} demo: {seconds:.1f} s", flush=True)
        scoring = "-m", "panelist", "predict", "first", "one.csv", "--out", "scores.csv"
        print("One sample:", ", ".join(f"{waited(folder, *scoring):.2f} s" for _ in range(5)))
