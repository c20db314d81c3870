"""What the tests and the long-running checks share."""
