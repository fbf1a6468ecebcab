"""What the rollouts say: search, phrases and degenerate text."""
