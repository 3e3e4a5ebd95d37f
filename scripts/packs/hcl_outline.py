"""Reads the outline of an HCL file: its blocks, and each argument's text. Expressions are not parsed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

TOKEN = re.compile(
    r"""(?P<skip>[ \t\r\ufeff]+|\#[^\n]*|//[^\n]*|/\*.*?\*/)
      |<<-?(?P<marker>\w+)\r?\n.*?^[ \t]*(?P=marker)(?=[ \t]*\r?$)
      |[\w-]+|.""",
    re.S | re.M | re.X,
)
IN_STRING = re.compile(r'\\.|\$\$\{|%%\{|[$%]\{|"')


@dataclass
class Block:
    kind: str = ""
    labels: list[str] = field(default_factory=list)
    arguments: dict[str, str] = field(default_factory=dict)
    blocks: list["Block"] = field(default_factory=list)


def parse(text: str) -> Block:
    return _body(Block(), _tokens(text))


def _tokens(text: str) -> Iterator[str]:
    position = 0
    while position < len(text):
        token, position = _token(text, position)
        if token:
            yield token


def _token(text: str, start: int) -> tuple[str, int]:
    """A token, empty for space and comments, and its end. A quoted string is one token."""
    if text[start] != '"':
        match = TOKEN.match(text, start)
        assert match, "the last alternative takes any character"
        return "" if match["skip"] else match[0], match.end()
    position = start + 1
    while match := IN_STRING.search(text, position):
        position = match.end()
        if match[0] == '"':
            break
        depth = int(match[0] in ("${", "%{"))
        while depth and position < len(text):
            token, position = _token(text, position)
            depth += (token == "{") - (token == "}")
    return text[start:position], position


def _body(block: Block, tokens: Iterator[str]) -> Block:
    words: list[str] = []
    for token in tokens:
        if token == "}":
            break
        if token == "=" and words:
            block.arguments[words[0]], closes = _value(tokens)
            if closes:
                break
        elif token == "{" and words:
            block.blocks.append(_body(Block(words[0], words[1:]), tokens))
        elif token != "\n":
            words.append(token.strip('"'))
            continue
        words = []
    return block


def _value(tokens: Iterator[str]) -> tuple[str, bool]:
    """An argument's text with only the spaces that part words, and whether its block closed on the same line."""
    text, depth = "", 0
    for token in tokens:
        if depth == 0 and token in ("\n", "}"):
            return text, token == "}"
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        text += " " + token if token[0].isalpha() and text[-1:].isalnum() else token
    return text, False
