"""A whole term selection: outer split, final model, baselines and comparisons."""
