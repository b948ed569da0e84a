"""A table of results, as text, as JSON and as a picture."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..io.writing import replacing
from ..text.controls import visible
from .columns import align


@dataclass
class Table:
    title: str
    columns: list[str]
    # The first cell names the row.
    rows: list[list[Any]]
    # One panel for each group of columns.
    plotted: list[list[str]] = field(default_factory=list)
    # "bars", "lines", or "shades" for rows of coloured cells.
    style: str = "bars"
    digits: int = 2

    def _cells(self) -> list[list[str]]:
        def cell(value: Any) -> str:
            if isinstance(value, float):
                return f"{value:.{self.digits}f}"
            return "-" if value is None else str(value)

        return [self.columns, *([cell(value) for value in row] for row in self.rows)]

    def __str__(self) -> str:
        numbers = [
            column
            for column in range(len(self.columns))
            if any(isinstance(row[column], int | float) for row in self.rows)
        ]
        return "\n".join([self.title] * bool(self.title) + align(self._cells(), numbers))

    def markdown(self) -> str:
        header, *rows = self._cells()
        return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]

    def column(self, name: str) -> list[float]:
        values = (row[self.columns.index(name)] for row in self.rows)
        return [float("nan") if value is None else value for value in values]


def draw_tables(tables: list[Table], path: Path) -> None:
    try:
        import matplotlib
        from matplotlib.figure import Figure
    except ImportError:
        raise InputError("--plot needs matplotlib: pip install matplotlib") from None
    panels = [(table, names) for table in tables for names in table.plotted]
    width = min(40, max(7, 0.7 * max(len(table.rows) for table in tables)))
    height = sum(2 if table.style == "shades" else 3 for table, _ in panels)
    # Words and labels are not formulas, even with a $ in them.
    with matplotlib.rc_context({"text.parse_math": False}):
        figure = Figure(figsize=(width, height), layout="constrained")
        kind = path.suffix[1:].lower()
        if kind not in figure.canvas.get_supported_filetypes():
            raise InputError(f"{path}: name a .png, .svg or .pdf file.")
        for axes, panel in zip(
            figure.subplots(len(panels), squeeze=False)[:, 0], panels, strict=True
        ):
            _draw_panel(axes, *panel)
        with replacing(path) as temporary:
            figure.savefig(temporary, format=kind, dpi=110)


def _draw_panel(axes: Any, table: Table, names: list[str]) -> None:
    places = range(len(table.rows))
    if table.style == "shades":
        image = axes.imshow(list(map(table.column, names)), cmap="Blues", vmin=0, aspect="auto")
        axes.set_yticks(range(len(names)), names)
        axes.figure.colorbar(image, ax=axes)
    else:
        for index, name in enumerate(names):
            if table.style == "lines":
                axes.plot(places, table.column(name), "o-", label=name)
            else:
                shift = 0.8 * (index + 0.5) / len(names) - 0.4
                axes.bar(
                    [p + shift for p in places], table.column(name), 0.8 / len(names), label=name
                )
        axes.legend()
        axes.grid(axis="y", alpha=0.3)
    labels = [visible(str(row[0])) for row in table.rows]
    slanted = {"rotation": 40, "ha": "right"} if max(map(len, labels), default=0) > 6 else {}
    axes.set_xticks(places, labels, **slanted)
    axes.set(title=table.title, xlabel=table.columns[0])
