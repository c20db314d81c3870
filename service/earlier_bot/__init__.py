"""Taking over from the earlier bot, which set this one's defaults. Only this folder knows of it."""
