"""The rewardboard command: one module per subcommand."""
