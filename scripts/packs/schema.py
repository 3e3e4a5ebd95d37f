"""One provider's part of what `terraform providers schema -json` prints."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass
class Node:
    """A type, a nested block or an attribute."""

    children: dict[str, "Node"] = field(default_factory=dict)
    is_writable: bool = True
    is_required: bool = False

    def find(self, path: str) -> "Node | None":
        name, _, rest = path.partition(".")
        child = self.children.get(name)
        return child.find(rest) if child and rest else child


# By the keyword and first label of a block: ("resource", "aws_eip").
Schema = dict[tuple[str, str], Node]


def load(file: Path, provider: str) -> Schema:
    found = [
        own for name, own in json.loads(file.read_text())["provider_schemas"].items() if name.endswith(f"/{provider}")
    ]
    if not found:
        raise SystemExit(f"{file}: no schema of the {provider} provider")
    schema = {("provider", provider): _block(found[0]["provider"]["block"])}
    for kind, key in (("resource", "resource_schemas"), ("data", "data_source_schemas")):
        schema |= {(kind, name): _block(entry["block"]) for name, entry in found[0][key].items()}
    return schema


def _block(block: dict[str, Any], is_required: bool = False) -> Node:
    children = {name: _attribute(attribute) for name, attribute in block.get("attributes", {}).items()}
    for name, nested in block.get("block_types", {}).items():
        children[name] = _block(nested["block"], nested.get("min_items", 0) > 0)
    return Node(children, is_required=is_required)


def _attribute(attribute: dict[str, Any]) -> Node:
    is_required = attribute.get("required", False)
    is_writable = is_required or attribute.get("optional", False)
    if "nested_type" in attribute:
        return Node(_block(attribute["nested_type"]).children, is_writable, is_required)
    return Node(_fields(attribute["type"], is_writable), is_writable, is_required)


def _fields(written: Any, is_writable: bool) -> dict[str, Node]:
    if isinstance(written, str) or written[0] == "tuple":
        return {}
    if written[0] != "object":
        return _fields(written[1], is_writable)
    return {name: Node(_fields(inner, is_writable), is_writable) for name, inner in written[1].items()}
