"""One seed gives one answer: alone, in worker processes and on a Dask cluster."""

import joblib
import pytest

from p2plib import find_key_factors
from p2plib.datasets import simulate_loans


def study(**options):
    loans = simulate_loans(1500).table
    return find_key_factors(loans, "default", k=4, n_resamples=8, **options)


@pytest.fixture(scope="module")
def alone():
    findings = study()
    assert findings.effects["chosen"].between(0, 1, inclusive="neither").any()
    return findings.to_dict()


def test_two_jobs_give_the_same_findings(alone):
    assert study(n_jobs=2).to_dict() == alone


def tables_received(dask_worker):
    """How each table reached this worker: from the client or from the other worker."""
    arrivals = []
    for first, second, third, *_ in dask_worker.state.log:
        if second == "receive-from-scatter":
            arrivals.append((first, "client"))
        elif first == "receive-dep":
            arrivals += [(key, "worker") for key in third]
    return [(key, source) for key, source in arrivals if key.startswith("DataFrame")]


def test_dask_gives_the_same_findings_and_sends_the_table_once(alone):
    distributed = pytest.importorskip("distributed")
    # Workers in this process start at once, and over TCP all is still serialised.
    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=False,
        protocol="tcp://",
        host="127.0.0.1",
        dashboard_address=None,
    )
    with cluster, distributed.Client(cluster) as client:
        with joblib.parallel_config(backend="dask"):
            findings = study()
        received = client.run(tables_received)
    assert findings.to_dict() == alone
    assert len(received) == 2 and all(len(each) <= 1 for each in received.values())
    sources = [source for each in received.values() for _, source in each]
    assert sources.count("client") == 1
