"""An agent's workspace: its sessions, its bandit, the harm that it did and its lessons."""
