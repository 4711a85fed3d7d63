"""The cache of compiled kernels, in fresh processes on a small copy of the package."""

import os
import shutil
import subprocess
import sys

import pytest

from panelist.kernels.runtime.cache import FOLDERS_KEPT
from panelist.source import PACKAGE

CALLEE = "from panelist.kernels.runtime.jit import kernel\n@kernel\ndef inner(x): return x + {}\n"
CALLER = """from panelist.kernels.callee import inner, kernel
@kernel
def outer(x): return 2 * inner(x)
"""
CALL = "from panelist.kernels.caller import outer; print(outer(1), len(outer.stats.cache_hits))"
COMPILED, LOADED = 0, 1


@pytest.fixture
def kernels(tmp_path):
    folder = tmp_path / "first/panelist/kernels"
    shutil.copytree(
        PACKAGE / "kernels/runtime", folder / "runtime", ignore=lambda *_: ["__pycache__"]
    )
    shutil.copy(PACKAGE / "source.py", folder.parent)
    (folder.parent / "__init__.py").touch()
    (folder / "caller.py").write_text(CALLER)
    (folder / "callee.py").write_text(CALLEE.format(1))
    return folder


def call(kernels, before="", **variables):
    """The outer kernel's value, and where its code came from."""
    inherited = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
    variables |= {"PYTHONPATH": kernels.parents[1], "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(
        [sys.executable, "-c", before + CALL],
        env=inherited | variables,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return tuple(map(int, done.stdout.split()))


def test_a_change_to_a_called_kernel_takes_effect_and_old_caches_go(kernels):
    assert call(kernels) == (4, COMPILED)
    for age in range(FOLDERS_KEPT):
        unused = kernels / f"__pycache__/compiled-{age}"
        unused.mkdir()
        os.utime(unused, (age, age))
    (kernels / "callee.py").write_text(CALLEE.format(2))
    assert call(kernels) == (6, COMPILED)
    left = {each.name for each in kernels.glob("__pycache__/*")}
    assert len(left) == FOLDERS_KEPT
    assert not left & {"compiled-0", "compiled-1"}
    (kernels / "callee.py").write_text(CALLEE.format(1))
    assert call(kernels) == (4, LOADED)


def test_checkouts_and_processors_share_a_folder_in_peace(kernels, tmp_path):
    twin = shutil.copytree(tmp_path / "first", tmp_path / "second") / "panelist/kernels"
    shared = {"NUMBA_CACHE_DIR": tmp_path / "cache"}
    assert call(kernels, **shared) == (4, COMPILED)
    written = {each: each.read_bytes() for each in tmp_path.glob("cache/**/*.nb?")}
    assert call(twin, **shared)[0] == 4
    assert call(kernels, NUMBA_CPU_NAME="generic", **shared) == (4, COMPILED)
    assert call(kernels, NUMBA_BOUNDSCHECK="1", **shared) == (4, COMPILED)
    assert written and all(each.read_bytes() == content for each, content in written.items())
    assert call(kernels, **shared) == (4, LOADED)


@pytest.mark.skipif(sys.platform == "win32", reason="its cache folder is no environment variable")
def test_kernels_run_with_no_writable_folder(kernels):
    # A file in the folder's place stops root too.
    blocked = kernels / "__pycache__"
    blocked.touch()
    assert call(kernels, HOME=blocked, XDG_CACHE_HOME=blocked) == (4, COMPILED)


def test_kernels_run_when_their_code_cannot_be_saved(kernels):
    pytest.importorskip("resource")
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)); "
    assert call(kernels, full) == (4, COMPILED)
    assert not list(kernels.rglob("*.nbc"))
