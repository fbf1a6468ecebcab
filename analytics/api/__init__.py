"""The methods of `Board`, one file per area."""
