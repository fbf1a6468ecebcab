"""Harm incidents: detection, attribution, reviews and grades."""
