"""Pure statistics: arrays in, typed results out."""
