"""Compiles one kernel: `python -m referee.compiling MODULE FUNCTION FILE`."""

import secrets
import sys
from importlib import import_module
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from llvmlite import binding, ir
from numba.extending import intrinsic, overload_method

from referee.compiling import ENTRY, called_by, load, machine
from referee.integers import Flags, Ints, Reals

_INTEGER = numba.int64
_KINDS = {
    None: numba.void,
    bool: numba.boolean,
    int: _INTEGER,
    float: numba.float64,
    Ints: numba.types.CPointer(_INTEGER),
    Reals: numba.types.CPointer(numba.float32),
    Flags: numba.types.CPointer(numba.int8),
}


def _teach_numba(method: str, instruction: Any) -> None:
    """Give Numba's integers one of the methods that Python's have."""

    def typed(_context: Any, _number: Any) -> Any:
        return _INTEGER(_INTEGER), lambda _, builder, __, given: instruction(builder, given[0])

    compiled: Any = intrinsic(typed)
    overload_method(numba.types.Integer, method)(lambda number: lambda number: compiled(number))


def _bit_length(builder: Any, number: Any) -> Any:
    return builder.sub(number.type(64), builder.ctlz(number, ir.IntType(1)(0)))


def _compiled(kernel: Any) -> Any:
    """Compile a copy of each function, in which the others' names stand for their copies."""
    copies = {
        each: FunctionType(each.__code__, {**each.__globals__}) for each in called_by(kernel, set())
    }
    jitted = {each: numba.njit(error_model="numpy")(copy) for each, copy in copies.items()}
    for copy in copies.values():
        for name, value in copy.__globals__.items():
            if isinstance(value, FunctionType) and value in jitted:
                copy.__globals__[name] = jitted[value]
    for function, dispatcher in jitted.items():
        *arguments, result = (_KINDS[each] for each in function.__annotations__.values())
        if function is not kernel:
            dispatcher.compile(result(*arguments))
            dispatcher.disable_compile()
    return numba.cfunc(result(*arguments), error_model="numpy")(copies[kernel])


def main(module_name: str, name: str, path: str) -> None:
    _teach_numba("bit_count", lambda builder, number: builder.ctpop(number))
    _teach_numba("bit_length", _bit_length)
    function = _compiled(kernel := getattr(import_module(module_name), name))
    target, module = machine(), binding.parse_assembly(function.inspect_llvm())
    module.get_function(function.native_name).name = ENTRY
    # Numba's helpers only raise exceptions here, which no kernel does. They are left out.
    helpers = [
        e.name for e in module.functions if e.is_declaration and e.name.startswith(("numba", "NRT"))
    ]
    module.link_in(
        binding.parse_assembly("".join(f"define void @{e}() {{ unreachable }}" for e in helpers))
    )
    (file := Path(path)).parent.mkdir(parents=True, exist_ok=True)
    (draft := file.with_suffix(f".{secrets.token_hex(8)}")).write_bytes(target.emit_object(module))
    load(draft, kernel.__code__.co_argcount)  # If it cannot be loaded, no other process may try.
    draft.replace(file)


main(*sys.argv[1:])
