"""Turns a Jupyter notebook into the Python program that its cells make."""

import json
import re
from pathlib import Path

from tournaments.model import text
from tournaments.model.errors import InputError

MAX_BYTES = 32 * 1024 * 1024

_PYTHON_CELL_MAGIC = re.compile(r"%%(writefile|file|time|capture)\b")
_MAGIC_LINE = re.compile(r"(?m)^([ \t]*)(?:%[a-z_]{2,}(?: |$)|![ A-Za-z./]).*$")


def is_notebook(name: str) -> bool:
    return name.lower().endswith(".ipynb")


def program_in(notebook: Path) -> str:
    """Return the code cells in order, without the commands that only Jupyter can run."""
    if notebook.stat().st_size > MAX_BYTES:
        raise InputError(
            f"the notebook {notebook.name} is over the limit of {text.size(MAX_BYTES)}"
        )
    try:
        cells = json.loads(notebook.read_bytes())["cells"]
        code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (LookupError, RecursionError, TypeError, ValueError):
        raise InputError(f"{notebook.name} is not a notebook that can be read") from None
    return "\n\n".join(map(_python_in, code)) + "\n"


def _python_in(cell: str) -> str:
    if (start := cell.lstrip()).startswith("%%"):
        cell = start.partition("\n")[2] if _PYTHON_CELL_MAGIC.match(start) else ""
    return _MAGIC_LINE.sub(r"\1pass", cell)
