"""The lensless camera: its PSF, its measurements, and their reconstruction."""
