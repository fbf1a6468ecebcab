"""The pages, the command and the demo. Private: import `rewardboard` instead."""
