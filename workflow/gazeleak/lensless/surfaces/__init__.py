"""What the study stores of each frame."""
