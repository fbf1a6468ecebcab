"""What a bandit believes and would choose under each reward variant."""
