"""Questions from files, programs and official downloads, and the checks before a run."""
