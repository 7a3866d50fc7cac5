"""The encoders, and the other models that read gaze."""
