"""What users write: incident reviews and episode labels."""
