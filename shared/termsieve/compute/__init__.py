"""Pure tasks on shared values, wherever they run."""
