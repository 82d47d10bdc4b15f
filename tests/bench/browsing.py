"""The UI: opening, searching, keys, sorting and memory, against lnav, VisiData and rg."""

import re
import statistics
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.bench import data
from tests.bench.decoding import COUNT, make_export
from tests.bench.large_element_keys import measure_large_element_keys
from tests.bench.measure import (
    Command,
    format_duration,
    is_installed,
    make_bench_environment,
    measure_medians,
    print_comparison,
    require_agreement,
    run_once,
)
from tests.bench.terminal import ESCAPE, PAGE_DOWN, PAGE_UP, Terminal, open_terminal
from tests.support.program import DFPEEK

LOAD_ID = r"L-\d{7}"
KEY_PRESSES = 500


def make_opener(command: Command, first_rows: str, scratch: Path) -> Callable[[], float]:
    def open_once() -> float:
        with open_terminal(command, make_bench_environment(scratch)) as terminal:
            return terminal.wait_for(first_rows)

    return open_once


def open_export(scratch: Path) -> None:
    export = make_export(data.make_job("printed", COUNT), scratch)
    contestants = {"ours": make_opener([DFPEEK, export], LOAD_ID, scratch)}
    if is_installed("lnav"):
        contestants["lnav"] = make_opener(["lnav", export], '"sampled_at"', scratch)
    if is_installed("vd"):
        contestants["VisiData"] = make_opener(["vd", "--motd-url=", export], r"Read\.out0", scratch)
    times = measure_medians(contestants, 9)
    for peer in list(contestants)[1:]:
        print_comparison("Open 1M samples, to the first rows", peer, times["ours"], times[peer], 10)


def is_settled(text: str) -> bool:
    return not re.search("loading|searching|sorting", text)


@contextmanager
def open_table(count: int, scratch: Path, loaded: bool = True) -> Iterator[Terminal]:
    with open_terminal(
        [DFPEEK, data.make_job("printed", count)], make_bench_environment(scratch)
    ) as terminal:
        terminal.wait_for(LOAD_ID)
        terminal.send("3")
        terminal.wait_until(lambda text: "All steps" in text and (is_settled(text) or not loaded))
        yield terminal


def time_search(terminal: Terminal, needle: str) -> float:
    terminal.send(f"/{needle}\r")
    return terminal.replay_until(lambda text: f"containing {needle}" in text and is_settled(text))


def benchmark_search(scratch: Path) -> None:
    if not is_installed("rg"):
        return
    title, export = (
        "Search 1M loaded samples",
        make_export(data.make_job("printed", COUNT), scratch),
    )
    texts = [str(sample.element) for sample in data.make_pool("printed", "Parse")[:9]]
    needles = [re.findall(LOAD_ID, text)[0] for text in texts]
    ours, theirs = [], []
    with open_table(COUNT, scratch) as terminal:
        for needle in needles:
            ours.append(time_search(terminal, needle))
            shown = re.findall(r"([\d,]+) of [\d,]+ samples", terminal.text())
            terminal.send(ESCAPE)
            terminal.wait_until(lambda text: "containing" not in text and is_settled(text))
            rg: Command = ["rg", "--count", "--fixed-strings", needle, export]
            theirs.append(run_once(rg, make_bench_environment(scratch), scratch / "rg"))
            require_agreement(title, shown, [f"{int((scratch / 'rg').read_text()):,}"])
    print_comparison(
        title, "rg on the export", statistics.median(ours), statistics.median(theirs), 2
    )


def get_p99_repaint(
    terminal: Terminal, keys: str, go_on: Callable[[], bool] = lambda: True
) -> float:
    """The 99th percentile."""
    times: list[float] = []
    while len(times) < KEY_PRESSES and go_on():
        times += map(terminal.time_repaint, keys * 10)
    return statistics.quantiles(times, n=100, method="inclusive")[98]


def measure_keys_and_memory(scratch: Path) -> None:
    jumps, pages = f"G{PAGE_UP}g{PAGE_DOWN}", f"{PAGE_DOWN}{PAGE_DOWN}g"
    with open_table(1_000, scratch) as terminal:
        small = get_p99_repaint(terminal, jumps)
    with open_table(10 * COUNT, scratch, loaded=False) as terminal:
        loading = get_p99_repaint(terminal, pages, lambda: not is_settled(terminal.text()))
        terminal.send("g")
        terminal.wait_until(is_settled)
        large = get_p99_repaint(terminal, jumps)
        megabytes = terminal.get_peak_megabytes()
    print_comparison("Key to repaint, p99, 10M samples", "dfpeek with 1,000", large, small, 0.5)
    verdict = "met" if loading < 0.005 else "MISSED"
    print(f"Key to repaint, p99, while loading: {format_duration(loading)}, goal 5 ms {verdict}")
    budget = 64 + 48 * 10
    verdict = "met" if megabytes <= budget else "MISSED"
    print(f"UI memory with 10M samples: {megabytes:.0f} MB, goal {budget} MB {verdict}")
    measure_large_element_keys(scratch)


def benchmark_sort(scratch: Path) -> None:
    for count in (10_000, COUNT, 10 * COUNT):
        with open_table(count, scratch) as terminal:
            terminal.send("lls")
            seconds = terminal.wait_until(lambda text: "↑" in text and is_settled(text))
            megabytes = terminal.get_peak_megabytes()
        print(
            f"Sort {count:,} samples by event time: {format_duration(seconds)}, {megabytes:.0f} MB"
        )
