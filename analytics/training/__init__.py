"""What a training run's reward is made of, and how runs differ."""
