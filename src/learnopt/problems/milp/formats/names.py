"""Names that the LP grammar would take for something else, such as `x[a,2]` or `0_oven`.

While the text is read, their signs and first digits are characters of Unicode's private range.
"""

import re

_PRIVATE = 0xF700
_SIGNS = "[]+-*^:<>="
_DIGITS = "0123456789."
_HIDE_SIGNS = {ord(sign): _PRIVATE + ord(sign) for sign in _SIGNS}
_HIDE = {ord(character): _PRIVATE + ord(character) for character in _SIGNS + _DIGITS}
_SHOW = {hidden: character for character, hidden in _HIDE.items()}
_INDEX = re.compile(r"\[(?<=[\w\])]\[)[^\s\[\]]*\]")


def escape_indices(text: str) -> str:
    return _INDEX.sub(lambda index: index[0].translate(_HIDE_SIGNS), text)


def escaped(name: str) -> str:
    return name[:1].translate(_HIDE) + name[1:].translate(_HIDE_SIGNS)


def unescaped(text: str) -> str:
    return text.translate(_SHOW)
