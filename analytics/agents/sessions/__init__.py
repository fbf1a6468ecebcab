"""An agent's sessions, with their deliverables, journals and penalties."""
