"""Reviews: the one file that the product keeps for its users."""
