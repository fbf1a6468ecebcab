"""From the paths given to runs and workspaces."""
