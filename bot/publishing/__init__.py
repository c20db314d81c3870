"""The way out: board posts, answers and standings, each posted exactly once."""
