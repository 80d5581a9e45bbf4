"""The timer and table printer that every benchmark shares."""

import time

from variscope.storage.study import forget_recent_samples


def timed(call, repeats=3, budget=5.0):
    """The best wall time of `call` and its value. Stops repeating after `budget` seconds."""
    times = []
    while len(times) < repeats and sum(times) < budget:
        forget_recent_samples()  # Or a repeat would time only the look-up of its result.
        start = time.perf_counter()
        value = call()
        times.append(time.perf_counter() - start)
    return min(times), value


def print_table(header, rows):
    """A Markdown table, printed row by row as `rows` yields them."""
    print_row(header)
    print_row(["---"] * len(header))
    for row in rows:
        print_row(row)
    print()


def print_row(cells):
    texts = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("| " + " | ".join(texts) + " |", flush=True)
