"""HTML pages about a run or an answer, and comparisons of runs. No stage imports this."""
