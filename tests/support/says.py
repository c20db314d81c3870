"""Check what a post says, by the voice's key, whatever the shipped sentence for it is."""

import re

from engines.voice.entries import PLACEHOLDER
from engines.voice.texts import SHIPPED


def says(text, key, /, **values):
    """Whether the text holds any wording of the key. A placeholder not given matches anything."""
    patterns = [_pattern(template, values) for template in _templates(key, values) if template]
    return any(re.search(pattern, text, re.DOTALL) for pattern in patterns)


def _templates(key, values):
    templates = SHIPPED.templates(key)
    if "count" not in values:
        return templates
    unfilled = {name: f"{{{name}}}" for text in templates for name in PLACEHOLDER.findall(text)}
    return SHIPPED.say(key, **{**unfilled, "count": values["count"]}).texts


def _pattern(template, values):
    pattern = ""
    for place, piece in enumerate(PLACEHOLDER.split(template)):
        if place % 2 == 0:
            pattern += re.escape(piece)
        elif piece in values:  # whole, so that 2 is not found in 12, nor A1 in A10
            pattern += rf"(?<!\d){re.escape(str(SHIPPED.listed([values[piece]])))}(?!\d)"
        else:
            pattern += ".+?"
    return pattern


def shipped(key, /, **values):
    """The key's fullest wording."""
    return str(SHIPPED.say(key, **values))


def counted(count, noun):
    return str(SHIPPED.counted(count, noun))
