"""Runs a *kernel* as machine code, if the extra `fast` is installed, and otherwise as it is.

A kernel is a plain function on integers and on flat arrays of them. It may call others like it, and
read tuples of numbers. It must be annotated, and cannot use `:=`. Numba compiles it once for each
machine, into a file that a process can load in a moment, even in the sandbox. It gives the same
results either way.
"""

import ctypes
import hashlib
import os
import subprocess
import sys
from array import array
from collections.abc import Callable, Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import FunctionType
from typing import Any

from referee.cache import cache_folder

FOLDER = "CROUPIER_KERNELS"
ENTRY = "kernel"
"""The name of the function in each compiled file."""

Kernel = Callable[..., int]


def kernels_folder() -> Path:
    return Path(os.environ.get(FOLDER) or cache_folder() / "kernels")


def called_by(function: Any, seen: set[object]) -> Iterator[Any]:
    """Yield every function that a kernel leads to, each after those that it calls, and then it."""
    seen.add(function)
    for name in function.__code__.co_names:
        if isinstance(other := function.__globals__.get(name), FunctionType) and other not in seen:
            yield from called_by(other, seen)
    yield function


@cache
def file_of(kernel: Kernel) -> Path | None:
    """Return where a kernel's machine code belongs, or None if nothing here can make any."""
    if not find_spec("numba"):
        return None
    from llvmlite import __version__, binding

    sources = sorted({each.__code__.co_filename for each in called_by(kernel, set())})
    digest = hashlib.sha256(f"{__version__} {binding.get_host_cpu_name()}".encode())
    digest.update(binding.get_host_cpu_features().flatten().encode())
    for source in sources:
        digest.update(Path(source).read_bytes())
    return kernels_folder() / f"{kernel.__name__}-{digest.hexdigest()[:24]}.o"


def prepare(kernel: Kernel, say: Callable[[str], None] = lambda _: None) -> None:
    """Compile a kernel unless that has been done. It takes seconds, so do it on no bot's clock."""
    if not (file := file_of(kernel)) or file.exists():
        return
    say("Compiling quick play-outs. That is done only once.")
    command = [sys.executable, "-P", "-m", __name__, kernel.__module__, kernel.__name__, str(file)]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        say(f"Warning: they could not be compiled, so they are slow: {done.stderr.strip()[-300:]}")
    loaded.cache_clear()


def machine() -> Any:
    from llvmlite import binding

    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    return binding.Target.from_default_triple().create_target_machine(
        binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten(), opt=3, jit=True
    )


def load(file: Path, arguments: int) -> Kernel:
    from llvmlite import binding

    engine = binding.create_mcjit_compiler(binding.parse_assembly(""), machine())
    engine.add_object_file(binding.ObjectFileRef.from_data(file.read_bytes()))
    engine.finalize_object()
    kind = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * arguments)
    function = kind(engine.get_function_address(ENTRY))

    def call(*given: Any, _kept_alive: object = engine) -> int:
        return int(function(*map(_as_number, given)))

    return call


def _as_number(given: Any) -> int:
    """An array is passed as its address. It is from the module `array`, or else from NumPy."""
    if isinstance(given, int):
        return given
    return int(given.buffer_info()[0] if isinstance(given, array) else given.ctypes.data)


@cache
def loaded(kernel: Kernel) -> Kernel:
    """Return the compiled kernel if `prepare` has made it, and otherwise the kernel itself."""
    file = file_of(kernel)
    return load(file, kernel.__code__.co_argcount) if file and file.exists() else kernel
