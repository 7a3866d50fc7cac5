"""For each file of rules: which files its jobs read, their settings, and what they cost."""
