"""Lays a table out for a document. Every cell stays plain text."""

import re
from collections.abc import Collection, Sequence

from tournaments.model.text import harmless

_LATEX = str.maketrans(
    {each: f"\\{each}" for each in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {
        "<": "$<$",
        ">": "$>$",
        "|": "$|$",
        "[": "{[}",
        "±": r"$\pm$",
    }
)


def markdown(rows: Sequence[Sequence[object]], left: Collection[int]) -> str:
    def line(row: Sequence[object]) -> str:
        return (
            "| "
            + " | ".join(
                re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", harmless(str(cell))) for cell in row
            )
            + " |"
        )

    rule = [":--" if column in left else "--:" for column in range(len(rows[0]))]
    return "\n".join(map(line, [rows[0], rule, *rows[1:]]))


def latex(rows: Sequence[Sequence[object]], left: Collection[int]) -> str:
    heading, *body = (
        " & ".join(harmless(str(cell)).translate(_LATEX) for cell in row) + r" \\" for row in rows
    )
    columns = "".join("l" if column in left else "r" for column in range(len(rows[0])))
    return "\n".join(
        [rf"\begin{{tabular}}{{{columns}}}", heading, r"\hline", *body, r"\end{tabular}"]
    )
