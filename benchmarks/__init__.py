"""Benchmarks. Each case is a module to run; docs/performance.md gives the method."""
