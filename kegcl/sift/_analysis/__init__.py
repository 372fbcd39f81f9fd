"""Where a model is right, how much data it needs, and what a frozen one knows."""
