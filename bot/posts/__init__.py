"""What the bot says. It is given public reports, and repeats only cells and verified handles."""
