"""`gazeleak check`: the pipeline's own checks, and what a run would make of the input."""
