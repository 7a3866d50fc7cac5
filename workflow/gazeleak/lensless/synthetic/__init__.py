"""The built-in eyes."""
