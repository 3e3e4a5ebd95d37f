"""Writes HCL."""

import json
from collections.abc import Mapping, Sequence
from typing import TypeAlias

Value: TypeAlias = "bool | int | str | Sequence[Value] | Mapping[str, Value] | None"


def literal(value: Value) -> str:
    if value is None or isinstance(value, bool | int | str):
        return json.dumps(value)
    if isinstance(value, Mapping):
        items = [f"{key if key.isidentifier() else json.dumps(key)} = {literal(one)}" for key, one in value.items()]
        return "{ " + ", ".join(items) + " }" if items else "{}"
    return "[" + ", ".join(literal(item) for item in value) + "]"


def literals(values: Mapping[str, Value]) -> dict[str, str]:
    return {name: literal(value) for name, value in values.items()}


def assignments(arguments: Mapping[str, str]) -> str:
    width = max(map(len, arguments), default=0)
    return "".join(f"{name:{width}} = {code}\n" for name, code in arguments.items())


def block(header: str, arguments: Mapping[str, str], nested: str = "") -> str:
    lines = (assignments(arguments) + nested).splitlines()
    return header + " {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def resource(name: str, arguments: Mapping[str, str]) -> str:
    return block(f'resource "terraform_data" "{name}"', arguments)
