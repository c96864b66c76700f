"""Two columns that act together: as a ratio of amounts, or as a product."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

from p2plib.conditional.basis import SUBSET_EFFECT, Basis, number_basis
from p2plib.conditional.criterion import NEAR_TIE, TYPICAL_EFFECT, evidence
from p2plib.conditional.moments import COPY_OVERLAP, Moments
from p2plib.conditional.significance import robust_tail, tail_probability

# The chance of taking any pair when none matters, shared among them (Bonferroni).
PAIR_LEVEL = 0.01
# How many candidates a rough score puts forward, to be scored exactly.
SHORTLIST = 6


@dataclass(frozen=True)
class Pair:
    """The `functions` of a "ratio" or a "product" of two `columns`."""

    form: str
    columns: tuple[int, int]
    functions: np.ndarray


@dataclass(frozen=True)
class PairTest:
    """A pair's p-value, the error that it saves, and its fit to the residuals."""

    pair: Pair
    p: float
    saved: float
    fit: np.ndarray


def find_pairs(
    bases: list[Basis], rows: np.ndarray | slice, moments: Moments
) -> tuple[list[Pair], list[Pair]]:
    """Pairs that explain what an additive fit leaves, and all the ratios tried."""
    response = moments.response
    penalty = np.eye(len(moments.gram)) / TYPICAL_EFFECT**2
    fit = np.linalg.solve(moments.gram + penalty, moments.cross).astype(np.float32)
    residuals = response.values - fit.T @ moments.stacked
    level = 2 * PAIR_LEVEL / len(bases) ** 2
    products = list(_products(bases, moments, fit, residuals, level))
    ratios = list(_ratios(bases, rows, moments, fit, products))
    found: list[Pair] = []
    left = ratios + products
    # One at a time, so that a pair cannot pass by repeating a stronger one.
    while tests := [
        test for pair in left if (test := _test(pair, moments, residuals)).p < level
    ]:
        best = min(tests, key=lambda test: (test.p, -test.saved))
        found.append(best.pair)
        residuals = residuals - best.fit
        left = [t.pair for t in tests if {*t.pair.columns} != {*best.pair.columns}]
    return found, ratios


def pairs_to_name(
    chosen: set[int], pairs: list[Pair], ratios: list[Pair], moments: Moments
) -> list[Pair]:
    """The pairs among some columns, and the ratios that can replace their amounts."""
    pairs = [pair for pair in pairs if chosen.issuperset(pair.columns)]
    named = [pair for pair in pairs if _beats_bend(pair, moments)]

    def evidence_with(replaced: set[int], *instead: np.ndarray) -> float:
        terms = [moments.functions[j] for j in chosen - replaced]
        terms += [pair.functions for pair in named if set(pair.columns) != replaced]
        return evidence([*terms, *instead], moments.response)

    ratios = [ratio for ratio in ratios if chosen.issuperset(ratio.columns)]
    as_it_is = evidence_with(set()) if ratios else 0
    gains = [(evidence_with({*r.columns}, r.functions) - as_it_is, r) for r in ratios]
    for gain, ratio in sorted(gains, key=lambda item: -item[0]):
        others = [pair for pair in named if {*pair.columns} != {*ratio.columns}]
        # An amount that is part of another pair cannot be replaced.
        if gain > 0 and not any({*ratio.columns} & {*p.columns} for p in others):
            named = [*others, ratio]
    return named


def _beats_bend(pair: Pair, moments: Moments) -> bool:
    """Risk bends as it nears 0, so that any two strong columns seem to act together.

    That bend is about the target's skewness times the product of their effects.
    """
    response, parents = moments.response, [moments.functions[j] for j in pair.columns]
    apart = evidence(parents, response)
    added = evidence([*parents, pair.functions], response) - apart
    return added > NEAR_TIE + (response.skewness * apart) ** 2 / response.n_effective


def _products(
    bases: list[Basis],
    moments: Moments,
    fit: np.ndarray,
    residuals: np.ndarray,
    level: float,
) -> Iterator[Pair]:
    """Products of a number's line or of text's effect that look significant."""
    response, lines = moments.response, []
    for basis, block, functions in zip(bases, moments.blocks, moments.functions):
        effect = fit[block, np.abs(fit[block]).sum(axis=0).argmax()]
        effect = effect / (np.abs(effect).max() or 1)
        lines.append(functions[0] if basis.ordered else effect @ functions)
    trends = np.array(lines)
    sums = sum(((trends * line) @ trends.T) ** 2 for line in residuals / response.roots)
    sizes = np.einsum("ij,ij->i", trends, trends) + 1
    noise = response.noise(residuals) / response.n_effective
    scores = sums / np.outer(sizes, sizes) / noise
    for i, j in _best_pairs(scores - chdtri(len(residuals), level)):
        product = (trends[i] * trends[j] / response.roots)[None]
        response.adjust(product)
        yield Pair("product", (i, j), product)


def _ratios(
    bases: list[Basis],
    rows: np.ndarray | slice,
    moments: Moments,
    fit: np.ndarray,
    products: list[Pair],
) -> Iterator[Pair]:
    """Ratios of amounts that interact, pull in opposite ways, or rise together."""
    response, starts = moments.response, [block.start for block in moments.blocks]
    is_amount = np.array([basis.amounts is not None for basis in bases])
    slopes = fit[starts, -1] * is_amount
    opposed = -np.outer(slopes, slopes) * response.n_effective - NEAR_TIE
    scales = is_amount / np.sqrt(moments.gram.diagonal()[starts] + 1)
    alike = moments.gram[np.ix_(starts, starts)] * np.outer(scales, scales)
    clues = [*_best_pairs(opposed), *_best_pairs(alike - COPY_OVERLAP)]
    for i, j in dict.fromkeys([*clues, *(pair.columns for pair in products)]):
        top, bottom = bases[i].amounts, bases[j].amounts
        if top is None or bottom is None:
            continue
        with np.errstate(all="ignore"):
            basis = number_basis(top[rows] / bottom[rows])
        if basis:
            functions = basis.functions(slice(None), response)
            response.adjust(functions)
            rises = functions[0] @ response.values[-1] > 0
            yield Pair("ratio", (i, j) if rises else (j, i), functions)


def _best_pairs(scores: np.ndarray) -> list[tuple[int, int]]:
    first, second = np.nonzero(np.triu(scores > 0, 1))
    order = np.argsort(-scores[first, second], kind="stable")[:SHORTLIST]
    return list(zip(first[order].tolist(), second[order].tolist()))


def _test(pair: Pair, moments: Moments, residuals: np.ndarray) -> PairTest:
    """The score test of a pair, given its two columns (12.8)."""
    response = moments.response
    parents = np.vstack([moments.functions[j] for j in pair.columns])
    solver = np.linalg.inv(parents @ parents.T + np.eye(len(parents)))
    new = pair.functions - (pair.functions @ parents.T @ solver).astype("f") @ parents
    gram, cross = new @ new.T, new @ residuals.T
    inverse = np.linalg.inv(gram + np.eye(len(gram)) / SUBSET_EFFECT**2)
    saved = float(np.vdot(cross, inverse @ cross))
    spread = inverse @ gram * response.noise(residuals)
    p = tail_probability(saved, spread, len(residuals))
    if p < PAIR_LEVEL:
        p = max(p, robust_tail(saved, new, residuals, inverse, response))
    return PairTest(pair, p, saved, (inverse @ cross).T.astype("f") @ new)
