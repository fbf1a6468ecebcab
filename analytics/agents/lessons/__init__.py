"""The effect of each lesson, and what to do about it."""
