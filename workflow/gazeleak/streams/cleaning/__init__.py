"""From a recorded file to clean segments on an even clock."""
