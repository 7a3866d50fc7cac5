"""What all defences share: their filters, both ways to attack them, and their frontier."""
