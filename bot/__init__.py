"""The bot at work. A tick reads replies/, words posts/ and sends them through publishing/."""
