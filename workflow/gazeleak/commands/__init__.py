"""The work behind `gazeleak audit` and `gazeleak check`."""
