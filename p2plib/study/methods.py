"""The four ways to choose factors, behind one call, and the choice on resamples."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, effective_n_jobs

from p2plib.alignment.selector import GraphSelector
from p2plib.conditional.binned import MAX_ROWS, BinnedTable, draw_rows
from p2plib.errors import InputError
from p2plib.stages import Choice
from p2plib.study.options import Options
from p2plib.validation.sample import Sample
from p2plib.validation.split import random_groups
from p2plib.xia import xia2019

FLAWS = {
    "cui2016": "Cui's published score mostly measures a column's shape, not its tie "
    "to the outcome, and can put noise first. Use --method conditional for decisions.",
    "xia2019": "Xia's published search never sees the outcome, so it can miss the "
    "strongest factors. Use --method conditional for decisions.",
}


def choose(options: Options, sample: Sample, n_jobs: int | None = 1) -> Choice:
    """Run the method that `options` names. `sample.X` holds the controls too."""
    if options.method == "xia2019":
        return _by_xia(options, sample, n_jobs)
    if options.method == "conditional":
        binned = _binned(options, _drawn(options, sample))
        return binned.choose(options.k, options.keep, options.priors)
    kernel = "jsd" if options.method == "cui2016" else "alignment"
    graphs = GraphSelector(options.k, kernel).fit(sample.X, sample.y)
    others = [name for name in graphs.factors_ if name not in options.keep]
    room = None if options.k is None else options.k - len(options.keep)
    chosen = {*options.keep, *others[:room]}
    ranked = dict.fromkeys([*graphs.factors_, *options.keep])
    scores = dict(zip(sample.X.columns, graphs.scores_.tolist()))
    return Choice([name for name in ranked if name in chosen], scores=scores)


def _drawn(options: Options, sample: Sample) -> Sample:
    return sample.take(draw_rows(sample.y, sample.kind, options.random_state))


def _binned(options: Options, sample: Sample) -> BinnedTable:
    """Time and the user's own controls are held equal alike."""
    beyond = list(options.beyond)
    controls = pd.concat([sample.time, sample.X[beyond]], axis=1, ignore_index=True)
    X = sample.X.drop(columns=beyond)
    return BinnedTable.of(
        X, sample.y, sample.kind, sample.weights, sample.groups, controls
    )


def _by_xia(options: Options, sample: Sample, n_jobs: int | None) -> Choice:
    if sample.kind != "binary":
        raise InputError(
            f"The method xia2019 needs good and bad loans, and {options.target!r} is "
            "a rating or a quantity. Use another method, or name values with --bad."
        )
    result = xia2019(
        sample.X,
        sample.y,
        size=None if options.k is None else options.k - len(options.keep),
        keep=options.keep,
        priors=options.priors,
        random_state=options.random_state,
        n_jobs=n_jobs,
    )
    return Choice(result.factors, stages=result.stages, tables=result.tables())


def resample_rows(options: Options, n_rows: int) -> int:
    """Half the rows, up to a limit. A bootstrap's copies would pass for signal."""
    limits = {"conditional": MAX_ROWS // 2, "xia2019": 10_000}
    return min(n_rows // 2, limits.get(options.method, 50_000))


def choose_again(
    options: Options, choice: Choice, selection: Sample, n_jobs: int | None
) -> list[list[str]]:
    """The factors that the method chooses on random halves (stability selection)."""
    if not (choice.factors and options.n_resamples):
        return []
    if options.method != "xia2019":
        # Fewer rows would justify fewer factors, which is not what we are asking.
        options = replace(options, k=len(choice.factors))
    n_rows = resample_rows(options, len(selection))
    if options.method == "conditional":
        pool = _drawn(options, selection)
        binned = _binned(options, pool)
        method = partial(binned.choose, options.k, options.keep, options.priors)
    else:
        pool = selection.at_most(3 * n_rows, options.random_state)
        method = partial(_choose_among, options, pool)
    seeds, share = np.random.SeedSequence(options.random_state), n_rows / len(pool)
    halves = [
        np.flatnonzero(random_groups(pool.y, pool.groups, share, int(seed)))
        for seed in seeds.generate_state(options.n_resamples)
    ]
    # One batch a worker, so that each is sent the table once.
    n_batches = min(effective_n_jobs(n_jobs), len(halves))
    tasks = (delayed(_batch)(method, halves[at::n_batches]) for at in range(n_batches))
    return [factors for batch in Parallel(n_jobs)(tasks) for factors in batch]


def _choose_among(options: Options, sample: Sample, rows: np.ndarray) -> Choice:
    return choose(options, sample.take(rows))


def _batch(method: Callable[..., Choice], halves: list[np.ndarray]) -> list[list[str]]:
    choices = []
    for rows in halves:
        with suppress(InputError):  # half of a small table can be too little
            choices.append(method(rows).factors)
    return choices
