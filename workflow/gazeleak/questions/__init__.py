"""The questions that follow a verdict: compare, explain, infer a trait, and plan."""
