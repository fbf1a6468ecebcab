"""Reading git histories, and finding the reverts in them."""
