"""Keeping the bot running on a machine: the daemon, its health, its jobs and its commands."""
