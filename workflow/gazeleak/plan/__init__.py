"""What the rules share: settings, costs and fingerprints. Nothing here imports NumPy."""
