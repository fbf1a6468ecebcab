"""Rewards that users type. A formula becomes a tree of ours, and its text is never run as Python or SQL."""
