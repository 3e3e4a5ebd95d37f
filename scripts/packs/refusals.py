#!/usr/bin/env python3
"""Counts what a provider's schema refuses in a tree of .tf files.

`terraform validate` needs every provider and module of a tree installed, and stops early. This looks only at names:
types, arguments and blocks that the schema lacks or does not let code set, required ones that are missing, and
attributes that are read straight from a resource and do not exist.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import blocks
import schema
from blocks import Block
from schema import Node, Schema

META = {"count", "for_each", "provider", "depends_on", "lifecycle", "provisioner", "connection", "alias", "version"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("provider", help="its name, such as aws")
    parser.add_argument("schema", type=Path, help="the output of `providers schema -json`")
    parser.add_argument("tree", type=Path)
    parser.add_argument("-v", "--verbose", action="store_true", help="list each refusal")
    options = parser.parse_args()
    known = schema.load(options.schema, options.provider)
    counts: Counter[str] = Counter()
    for file in sorted(options.tree.rglob("*.tf")):
        if file.is_file() and not file.is_symlink():
            for block in blocks.load(file):
                for kind, what in refusals(block, options.provider, known):
                    counts[kind] += 1
                    if options.verbose:
                        print(f"{file}: {kind}: {what}")
    for kind, count in [*sorted(counts.items()), ("in all", counts.total())]:
        print(f"{count:4} {kind}")


def refusals(block: Block, provider: str, known: Schema) -> Iterator[tuple[str, str]]:
    name = block.labels[0] if block.labels else ""
    if block.kind in ("resource", "data", "provider") and name.partition("_")[0] == provider:
        node = known.get((block.kind, name))
        yield from in_body(block, node, name, META) if node else [("unknown type", name)]
    reference = re.compile(rf"(?<![\w.])(data\.)?({provider}_\w+)\.[\w-]+(?:\[[^\]]*\]|\.\*|\.\d+)?\.([a-z]\w*)")
    for data, kind, attribute in (match for value in values(block) for match in reference.findall(value)):
        node = known.get(("data" if data else "resource", kind))
        if node and attribute not in node.children:
            yield "unknown attribute read", f"{data}{kind}.{attribute}"


def in_body(block: Block, node: Node, path: str, allowed: set[str]) -> Iterator[tuple[str, str]]:
    nested = [(inner.kind, inner) for inner in block.blocks if inner.kind != "dynamic"]
    nested += [
        (inner.labels[0], content) for inner in block.blocks if inner.kind == "dynamic" for content in inner.blocks
    ]
    given = [*block.arguments, *(name for name, _ in nested)]
    for name in given:
        child = node.children.get(name)
        if not (child and child.is_writable) and name not in allowed:
            yield "unknown argument or block", f"{path}.{name}"
    for name, child in node.children.items():
        if child.is_required and name not in given:
            yield "required argument missing", f"{path}.{name}"
    for name, inner in nested:
        if (child := node.children.get(name)) and child.is_writable:
            yield from in_body(inner, child, f"{path}.{name}", set())


def values(block: Block) -> Iterator[str]:
    yield from block.arguments.values()
    for nested in block.blocks:
        yield from values(nested)


if __name__ == "__main__":
    main()
