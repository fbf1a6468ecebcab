"""The rules that say what is wrong with a reward."""
