"""Keeping the credentials in a run's config out of all that is shown."""
