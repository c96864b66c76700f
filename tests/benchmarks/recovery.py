"""Whether `KeyFactorSelector` finds planted factors, and nothing in noise."""

from scipy.stats import binomtest

from p2plib import KeyFactorSelector
from p2plib.datasets import simulate_loans
from tests.benchmarks.measure import markdown_table, verdict

SEEDS = range(100)


def row(measure, count, total, at_least=None, at_most=None):
    share, (low, high) = count / total, binomtest(count, total).proportion_ci()
    return {
        "Measure": measure,
        "Count": f"{count} of {total}",
        "Share (95% interval)": f"{share:.1%} ({low:.1%} to {high:.1%})",
        "Target": verdict(f"at least {at_least:.0%}", share >= at_least)
        if at_least
        else verdict(f"at most {at_most:.0%}", share <= at_most),
    }


def run():
    found = picked = planted = empty = empty_when_rare = 0
    for seed in SEEDS:
        loans = simulate_loans(random_state=seed)
        factors = KeyFactorSelector().fit(loans.X, loans.y).factors_
        found += len(set(factors).intersection(loans.planted))
        picked += len(factors)
        planted += len(loans.planted)
        noise = simulate_loans(signal=0, random_state=seed)
        empty += not KeyFactorSelector().fit(noise.X, noise.y).factors_
        rare = noise.y[:1_000] & (noise.y.index[:1_000] % 5 == 0)
        empty_when_rare += not KeyFactorSelector().fit(noise.X[:1_000], rare).factors_
    rows = [
        row("Planted factors found", found, planted, at_least=0.95),
        row("Picks that are false", picked - found, picked, at_most=0.05),
        row("Nothing chosen on pure noise", empty, len(SEEDS), at_least=0.95),
        row("The same, 1,000 rows, 3% defaults", empty_when_rare, len(SEEDS), 0.95),
    ]
    return (
        f"Simulated loans, 20,000 rows and {len(SEEDS)} seeds, with the selector left "
        "to choose the number. A noisy copy of a planted factor counts as a false "
        f"pick.\n\n{markdown_table(rows)}"
    )
