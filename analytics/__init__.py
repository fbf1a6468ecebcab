"""Everything that rewardboard computes. Private: import `rewardboard` instead."""
