"""Benchmarks, run on demand by `make benchmarks`."""
