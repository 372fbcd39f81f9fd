"""Speed and memory measurements, run as `python -m benchmarks.NAME`."""
