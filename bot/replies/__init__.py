"""A reply's way in: fetched, placed under its board post, answered, and counted at the close."""
