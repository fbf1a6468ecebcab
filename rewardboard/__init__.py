"""A dashboard that tells you when your reward is lying."""
