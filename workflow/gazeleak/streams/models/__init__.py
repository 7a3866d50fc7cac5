"""The matched encoders, and their two tasks."""
