"""The shapes of what passes to and from Bluesky. Nothing here imports the SDK."""
