"""Every word that the bot publishes, by key: the shipped texts, and the operator's over them."""
