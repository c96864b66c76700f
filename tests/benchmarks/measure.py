"""Timing and tables that every benchmark shares."""

from time import perf_counter

import numpy as np


def seconds(work):
    start = perf_counter()
    work()
    return perf_counter() - start


def race(name, ours, peer, target, repeats=5):
    """Time `ours` and `peer` in turn, and return a row for `markdown_table`.

    Call both once beforehand, to warm them up and to compare their results.
    """
    times = np.array([[seconds(ours), seconds(peer)] for _ in range(repeats)])
    ratios = times[:, 1] / times[:, 0]
    ratio = np.median(ratios)
    return {
        "Work": name,
        "Ours": duration(np.median(times[:, 0])),
        "Peer": duration(np.median(times[:, 1])),
        "Ratio (range)": f"{ratio:,.1f} ({ratios.min():,.1f} to {ratios.max():,.1f})",
        "Target": verdict(f"{target:,}", ratio >= target),
    }


def verdict(target, met):
    return f"{target}: {'met' if met else '**missed**'}"


def duration(time):
    return f"{time * 1000:.3g} ms" if time < 0.9995 else f"{time:.3g} s"


def markdown_table(rows):
    """Dicts with the same keys, as a table."""
    lines = [rows[0], ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
