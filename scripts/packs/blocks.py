"""The blocks of an HCL file and the text of their arguments, as tree-sitter parses them."""

import sys
from dataclasses import dataclass
from pathlib import Path

import tree_sitter_hcl
from tree_sitter import Language, Node, Parser

PARSER = Parser(Language(tree_sitter_hcl.language()))


@dataclass
class Block:
    kind: str
    labels: list[str]
    arguments: dict[str, str]
    blocks: list["Block"]


def load(file: Path) -> list[Block]:
    root = PARSER.parse(file.read_bytes()).root_node
    if root.has_error:
        print(f"warning: {file} does not parse, so only a part of it is read", file=sys.stderr)
    return [_block(node) for node in _members(root, "block")]


def _block(node: Node) -> Block:
    kind, *labels = (_text(word).strip('"') for word in node.children if word.type in ("identifier", "string_lit"))
    arguments = {_text(one.children[0]): _text(one.children[-1]) for one in _members(node, "attribute")}
    return Block(kind, labels, arguments, [_block(inner) for inner in _members(node, "block")])


def _members(parent: Node, kind: str) -> list[Node]:
    return [node for body in parent.children if body.type == "body" for node in body.children if node.type == kind]


def _text(node: Node) -> str:
    """A node's code, without the comments in it."""
    code = node.text or b""
    for child in reversed(node.children):
        start, end = child.start_byte - node.start_byte, child.end_byte - node.start_byte
        code = code[:start] + (b"" if child.type == "comment" else _text(child).encode()) + code[end:]
    return code.decode(errors="replace")
