"""CI exports, and the detector that finds red episodes in them."""
