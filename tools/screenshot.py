"""Draws the real UI, as tmux shows it, into an SVG file: python3 -m tools.screenshot FILE."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path

from tests.support.tmux import Terminal

COLUMNS, ROWS = 124, 30
CELL_WIDTH, CELL_HEIGHT, MARGIN = 8.4, 18, 12
BACKGROUND, FOREGROUND = "#16181d", "#d8dee9"
FONTS = "ui-monospace, SFMono-Regular, Menlo, Consolas, 'DejaVu Sans Mono', monospace"


@dataclass(frozen=True)
class CellStyle:
    colour: str = FOREGROUND
    background: str = BACKGROUND
    bold: bool = False


def get_color(number: int) -> str:
    """Of xterm's 256, from 16 on."""
    if number >= 232:
        return "#" + f"{8 + 10 * (number - 232):02x}" * 3
    levels = ((number - 16) // 36, (number - 16) // 6 % 6, (number - 16) % 6)
    return "#" + "".join(f"{55 + 40 * level if level else 0:02x}" for level in levels)


def apply_style(look: CellStyle, parameters: str) -> CellStyle:
    codes = iter(int(code or 0) for code in parameters.split(";"))
    for code in codes:
        if code in (38, 48):
            next(codes)
        if code == 0:
            look = CellStyle()
        elif code in (1, 22):
            look = replace(look, bold=code == 1)
        elif code in (38, 39):
            look = replace(look, colour=get_color(next(codes)) if code == 38 else FOREGROUND)
        elif code in (48, 49):
            look = replace(look, background=get_color(next(codes)) if code == 48 else BACKGROUND)
    return look


def draw_run(text: str, column: int, row: int, look: CellStyle) -> Iterator[str]:
    x, y = MARGIN + column * CELL_WIDTH, MARGIN + row * CELL_HEIGHT
    if look.background != BACKGROUND:
        size = f'width="{len(text) * CELL_WIDTH + 0.5:.1f}" height="{CELL_HEIGHT}"'
        yield f'<rect x="{x:.1f}" y="{y}" {size} fill="{look.background}"/>'
    # Rules are lines, since fonts leave gaps between their pieces.
    for part in re.finditer(r"─+|[│┬]|[^ ─│┬]+(?: [^ ─│┬]+)*", text):
        left, width = x + part.start() * CELL_WIDTH, len(part[0]) * CELL_WIDTH
        across = f"M{left:.1f} {y + CELL_HEIGHT / 2}h{width:.1f}"
        down = f"M{left + CELL_WIDTH / 2:.1f} {y + CELL_HEIGHT}v-"
        paths = {"─": across, "│": f"{down}{CELL_HEIGHT}", "┬": f"{across}{down}{CELL_HEIGHT / 2}"}
        if part[0][0] in paths:
            yield f'<path d="{paths[part[0][0]]}" stroke="{look.colour}"/>'
        else:
            weight = ' font-weight="bold"' if look.bold else ""
            location = f'x="{left:.1f}" y="{y + 14}" textLength="{width:.1f}"'
            yield f'<text {location} fill="{look.colour}"{weight}>{escape(part[0])}</text>'


def draw_screen(screen: str) -> Iterator[str]:
    width, height = COLUMNS * CELL_WIDTH + 2 * MARGIN, ROWS * CELL_HEIGHT + 2 * MARGIN
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:.0f} {height}" '
        f'font-family="{FONTS}" font-size="14">'
    )
    yield "<title>dfpeek showing a failed job's root cause beside the input that caused it</title>"
    yield f'<rect width="100%" height="100%" rx="8" fill="{BACKGROUND}"/>'
    look = CellStyle()
    for row, line in enumerate(screen.splitlines()):
        column = 0
        for parameters, text in re.findall(r"\x1b\[([0-9;]*)m|([^\x1b]+)", line):
            if text:
                yield from draw_run(text, column, row, look)
                column += len(text)
            else:
                look = apply_style(look, parameters)
    yield "</svg>"


def main(path: str) -> None:
    terminal = Terminal((COLUMNS, ROWS))
    try:
        terminal.start("demo:orders-failed", "--theme", "dark")
        terminal.wait_for("Input 1 of", "? help", without="loading")
        Path(path).write_text("\n".join(draw_screen(terminal.screen(colours=True))) + "\n")
    finally:
        terminal.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
