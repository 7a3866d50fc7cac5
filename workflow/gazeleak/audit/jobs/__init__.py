"""The jobs that attack surfaces and measure the attacks."""
