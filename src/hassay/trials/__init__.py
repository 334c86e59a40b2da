"""Generated inputs: reach a step, run, shrink."""
