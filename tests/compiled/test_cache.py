import os
import subprocess
import sys
import tempfile

import cloudpickle
import pytest

from learnopt.compiled.cache import can_be_kept
from learnopt.compiled.jit import inlined, kernel

on_posix = pytest.mark.skipif(os.name != "posix", reason="only there is the folder shared")


def double(x):
    return 2 * x


def is_loaded(x=21):
    """Run the kernel as a new process would, and say whether it came from the cache."""
    fresh = kernel(double)
    result = fresh(x)
    assert (result, type(result)) == (2 * x, type(x))
    return bool(fresh.stats.cache_hits)


@pytest.fixture(autouse=True)
def _folders(tmp_path, monkeypatch):
    (tmp_path / "temp").mkdir()
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "usual"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temp"))


def test_each_signature_is_compiled_once(tmp_path):
    assert [is_loaded(x) for x in (21, 1.5, 21, 1.5)] == [False, False, True, True]
    assert not list((tmp_path / "temp").iterdir())


def zeroed_code(stored):
    """The file still unpickles, as the zeros lie inside one string of bytes."""
    start = max(stored.find(b"\x7fELF"), 0) + 64
    return stored[:start] + bytes(1024) + stored[start + 1024 :]


@pytest.mark.parametrize("damage", [lambda stored: stored[:200], zeroed_code])
def test_a_damaged_file_is_compiled_again(tmp_path, damage):
    is_loaded()
    [file] = tmp_path.rglob("*.kernel")
    file.write_bytes(damage(file.read_bytes()))
    assert [is_loaded(), is_loaded()] == [False, True]


def test_a_cache_that_cannot_be_written_is_still_read(monkeypatch):
    is_loaded()
    monkeypatch.setattr(os, "access", lambda path, mode: False)
    assert (can_be_kept(), is_loaded(), is_loaded(1.5), is_loaded(1.5)) == (
        False,
        True,
        False,
        False,
    )


@on_posix
def test_with_no_home_kernels_are_kept_in_a_private_folder(tmp_path, monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR")
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setattr(os.path, "expanduser", lambda path: path)
    monkeypatch.chdir(tmp_path)
    assert [is_loaded(), is_loaded()] == [False, True]
    assert [path.name for path in tmp_path.iterdir()] == ["temp"]
    [private] = (tmp_path / "temp").iterdir()
    private.chmod(0o777)
    assert not is_loaded()


def test_a_new_kernel_can_call_one_that_came_from_the_cache():
    is_loaded()
    loaded = kernel(double)
    assert (loaded(1), bool(loaded.stats.cache_hits)) == (2, True)
    assert kernel(lambda x: loaded(x) + 1)(21) == 43


def test_a_kernel_can_be_sent_to_a_worker():
    inner = inlined(double)
    sent = cloudpickle.dumps(kernel(lambda x: inner(x) + 1))
    assert cloudpickle.loads(sent)(21) == 43


def test_a_kernel_is_loaded_with_those_that_it_calls_unless_they_were_compiled_again(tmp_path):
    (tmp_path / "pair.py").write_text(
        "from learnopt.compiled.jit import kernel\n"
        "@kernel\ndef inner(x): return 2 * x\n"
        "@kernel\ndef outer(x): return inner(x) + 1\n"
    )

    def run(first="0"):
        script = f"from pair import *; {first}; print(outer(21), len(outer.stats.cache_hits))"
        script = f"import sys; sys.path.append({str(tmp_path)!r}); {script}"
        return subprocess.check_output([sys.executable, "-c", script], text=True).split()

    assert [run(), run()] == [["43", "0"], ["43", "1"]]
    next(tmp_path.rglob("pair.inner-*")).unlink()
    # A symbol holds the count of the functions that were compiled before it.
    assert run(first="inner(0.5); inner(1.5j)") == ["43", "0"]


def test_a_new_process_loads_a_kernel_without_preparing_to_compile():
    script = (
        "import numpy as np; from numba.core.runtime import rtsys\n"
        "from learnopt.compiled.jit import kernel\n"
        "print(kernel(lambda a: (a[0], a[1:][0]))(np.arange(2)), rtsys._init)"
    )
    printed = [subprocess.check_output([sys.executable, "-c", script], text=True) for _ in range(2)]
    assert printed == ["(0, 1) True\n", "(0, 1) False\n"]
