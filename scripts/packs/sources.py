#!/usr/bin/env python3
"""Lists the arguments that two checkouts of a provider's Go source declare differently.

`providers schema -json` shows no default, conflict or allowed value, and nothing of what forces a replacement. This
reads them from the schema literals, with every feature flag off. Arguments are matched by file and name, not by path,
so each line is a lead to follow in the source.
"""

import argparse
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import tree_sitter_go
from tree_sitter import Language, Node, Parser

PARSER = Parser(Language(tree_sitter_go.language()))
FLAG = re.compile(r"(!?)features\.\w+PointOh\w*\(\)")
FIELDS = (
    *("Type", "Required", "Computed", "Default", "ForceNew", "MinItems", "MaxItems"),
    *("RequiredWith", "ConflictsWith", "ExactlyOneOf", "AtLeastOneOf", "ValidateFunc"),
)

Fields = dict[str, str]
# Each declaration of a name in one file.
Arguments = dict[str, list[Fields]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=Path)
    parser.add_argument("new", type=Path)
    parser.add_argument("--field", action="append", choices=FIELDS, help="compare only these")
    options = parser.parse_args()
    for file in sorted(options.old.glob("internal/**/*.go")):
        relative = file.relative_to(options.old)
        old = {} if "migration" in relative.parts else arguments(file)
        new = counterpart(old, options.old / relative, options.new / relative) if old else {}
        for name in sorted(old.keys() & new.keys()):
            for field in options.field or FIELDS:
                before, after = ({fields.get(field, "-") for fields in side[name]} for side in (old, new))
                if before != after:
                    print(f"{file.stem} {name} {field}: {' | '.join(sorted(before))} -> {' | '.join(sorted(after))}")


def counterpart(old: Arguments, old_file: Path, new_file: Path) -> Arguments:
    """What the file declares now. A renamed one is told by its arguments."""
    if new_file.is_file():
        return arguments(new_file)
    added = [arguments(file) for file in new_file.parent.glob("*.go") if not (old_file.parent / file.name).exists()]

    def likeness(new: Arguments) -> float:
        return len(old.keys() & new.keys()) / len(old.keys() | new.keys())

    return max((new for new in added if likeness(new) > 0.5), key=likeness, default={})


@cache
def arguments(file: Path) -> Arguments:
    found: Arguments = defaultdict(list)
    code = file.read_bytes()
    if b"Schema" not in code or file.name.endswith("_test.go"):
        return found
    for function in PARSER.parse(code).root_node.named_children:
        own: Arguments = defaultdict(list)
        for node in live(function):
            declare(node, own)
        for name, declarations in own.items():
            found[name] += declarations
    return found


def declare(node: Node, own: Arguments) -> None:
    """Takes in `"name": {...}`, `schema["name"] = &Schema{...}` and `schema["name"].Field = value`."""
    if node.type not in ("keyed_element", "assignment_statement"):
        return
    left, right = node.named_children[0], node.named_children[-1]
    target = re.search(r'(?:^|\[)"(\w+)"\]?(?:\.(\w+))?$', text(left))
    if not target:
        return
    name, field = target.groups()
    if field:
        for fields in own.get(name, [])[-1:]:
            fields.pop(field, None)
            fields.update(kept(field, right))
    elif re.match(r"func\(\) \*\w+\.Schema", text(right)):
        own[name].append(built(right))
    elif "Type" in (fields := literal(right)):
        # An assignment replaces what the same function declared above it.
        own[name] = (own[name][:-1] if node.type == "assignment_statement" else own[name]) + [fields]


def built(function: Node) -> Fields:
    """The fields of `func() *Schema { s := &Schema{...}; if flag { s.Field = value }; return s }()`."""
    fields: Fields = {}
    for node in live(function):
        if node.type == "composite_literal" and not fields:
            fields = literal(node)
        elif node.type == "assignment_statement":
            field = text(node.named_children[0]).rpartition(".")[2]
            fields.pop(field, None)
            fields.update(kept(field, node.named_children[-1]))
    return fields


def literal(node: Node) -> Fields:
    while node.type != "literal_value" and node.named_children:
        node = node.named_children[-1]
    fields: Fields = {}
    for entry in node.named_children:
        if entry.type == "keyed_element":
            fields.update(kept(text(entry.named_children[0]), entry.named_children[-1]))
    return fields


def kept(field: str, value: Node) -> Fields:
    """The field in a spelling that does not depend on a package's name, or nothing if it has its zero value."""
    if field not in FIELDS:
        return {}
    # `func() T { if flag { return a }; return b }()`
    if text(value).startswith("func(") and field != "ValidateFunc":
        returned = next(node for node in live(value) if node.type == "return_statement")
        value = returned.named_children[-1]
    written = FLAG.sub(lambda flag: "true" if flag[1] else "false", text(value))
    written = re.sub(r"(?<!:)//[^\n]*|\s+|\[\]string", "", written).replace(",}", "}")
    written = re.sub(r'(?<![\w".])[a-zA-Z]\w*\.(?=[A-Z])', "", written)
    written = re.sub(r"\b(?:string|int)\((\w+)\)", r"\1", written)
    return {} if written in ("false", "nil", "{}") else {field: written}


def live(node: Node) -> Iterator[Node]:
    """The nodes in order, without the branches that need a feature flag."""
    yield node
    children = node.named_children
    condition = node.child_by_field_name("condition") if node.type == "if_statement" else None
    if condition and (flag := FLAG.fullmatch(text(condition))):
        taken = node.child_by_field_name("consequence" if flag[1] else "alternative")
        children = [taken] if taken else []
    for child in children:
        yield from live(child)


def text(node: Node) -> str:
    return (node.text or b"").decode()


if __name__ == "__main__":
    main()
