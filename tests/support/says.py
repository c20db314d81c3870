"""Check what a post says, by the voice's key, whatever the shipped sentence for it is."""

import re

from engines.voice.texts import PLACEHOLDER, SHIPPED, plain


def says(text, key, /, **values):
    """Whether the text holds any wording of the key. A placeholder not given matches anything."""
    patterns = [_pattern(template, values) for template in _templates(key, values) if template]
    return any(re.search(pattern, text, re.DOTALL) for pattern in patterns)


def _templates(key, values):
    templates = SHIPPED.templates(key)
    if "count" not in values:
        return templates
    unfilled = {name: f"{{{name}}}" for text in templates for name in PLACEHOLDER.findall(text)}
    return map(plain, SHIPPED.wordings(key, **{**unfilled, "count": values["count"]}))


def _pattern(template, values):
    pattern = ""
    for place, piece in enumerate(PLACEHOLDER.split(template)):
        if place % 2 == 0:
            pattern += re.escape(piece)
        elif piece in values:  # whole, so that 2 is not found in 12, nor A1 in A10
            pattern += rf"(?<!\d){re.escape(plain(SHIPPED.listed([values[piece]])))}(?!\d)"
        else:
            pattern += ".+?"
    return pattern


counted = SHIPPED.counted
