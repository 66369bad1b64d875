"""A report's content, whatever the format, and its terminal, Markdown and LaTeX forms."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import rich.box
import rich.table
from rich.console import Group, RenderableType
from rich.text import Text

WRITTEN_BY = "Written by nlusift report"
"""In a comment in each of a report's files, so that the next report may replace it."""


@dataclass(frozen=True)
class Line:
    cells: list[str]
    heading: bool = False


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    lines: list[Line]
    text_columns: int = 1
    """How many columns hold text, at the left. The others hold figures."""


@dataclass(frozen=True)
class Document:
    title: str
    tables: list[Table]
    verdicts: list[Table] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    opening: list[Table] = field(default_factory=list)
    """What stands before all else: a paper's table in its own layout."""

    def __rich__(self) -> Group:
        parts: list[RenderableType] = [Text(self.title, "bold")]
        for table in [*self.opening, *self.tables, *self.verdicts]:
            grid = rich.table.Table(box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
            for position, name in enumerate(table.header):
                grid.add_column(
                    Text(name), justify="left" if position < table.text_columns else "right", overflow="fold"
                )
            for line in table.lines:
                grid.add_row(*(Text(_printable(cell), "bold" if line.heading else "") for cell in line.cells))
            parts += [Text(), Text(_printable(table.title), "bold cyan"), grid]
        parts += [Text(), *(Text(_printable(note), "dim") for note in self.notes)]
        return Group(*parts, *(Text(_printable(problem), "bold red") for problem in self.problems))

    def markdown(self, *, titled: bool = False) -> str:
        blocks = [f"# {_markdown(self.title)}"] if titled else []
        blocks += [f"**{_markdown(problem)}**" for problem in self.problems]
        for table in [*self.opening, *self.tables, *self.verdicts]:
            rule = ["---" if position < table.text_columns else "---:" for position in range(len(table.header))]
            rows = [list(map(_markdown, table.header)), rule, *_rows(table, _markdown, "**{}**")]
            blocks += [f"**{_markdown(table.title)}**", "\n".join(f"| {' | '.join(row)} |" for row in rows)]
        blocks.append("\n".join(f"- {_markdown(note)}" for note in self.notes))
        return "\n\n".join(filter(None, blocks)) + "\n"

    def latex(self) -> str:
        """Tables for `\\input`, each followed by what must be said with it. They need the booktabs package."""
        remarks = _latex(" ".join([*self.problems, *self.notes]))
        lines = [f"% {' '.join(self.title.split())}", r"% Needs \usepackage{booktabs}."]
        for table in [*self.opening, *self.tables, *self.verdicts]:
            rows = [list(map(_latex, table.header)), *_rows(table, _latex, r"\textbf{{{}}}")]
            header, *body = (" & ".join(row) + r" \\" for row in rows)
            lines += [
                r"\begin{table*}[htbp]\centering\small",
                rf"\caption{{{_latex(table.title)}}}",
                rf"\begin{{tabular}}{{p{{0.3\linewidth}}{'r' * (len(table.header) - 1)}}}",
                *[r"\toprule", header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"],
                rf"\par\smallskip\parbox{{\linewidth}}{{\footnotesize {remarks}}}",
                r"\end{table*}",
            ]
        return "\n".join(lines) + "\n" if self.tables else "\n".join([*lines, remarks, ""])


def _rows(table: Table, escape: Callable[[str], str], bold: str) -> Iterator[list[str]]:
    for line in table.lines:
        first, *rest = map(escape, line.cells)
        yield [bold.format(first) if line.heading else first, *rest]


def _printable(text: str) -> str:
    """Users' text, with no control character left to steer a terminal or break a table's line."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def _markdown(text: str) -> str:
    # An underscore inside a word is no markup, and arms' names are full of them.
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", _printable(text))


_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[*"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": "$<$", ">": "$>$", "|": "$|$", "±": r"$\pm$", "λ": r"$\lambda$", "τ": r"$\tau$", "≤": r"$\le$"}
)


def _latex(text: str) -> str:
    return _printable(text).translate(_LATEX)
