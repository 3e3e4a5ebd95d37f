"""The kinds of data that a variable or local holds."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from .hcl import Value

WORDS = ["web", "db", "api", "jobs", "cache"]


@dataclass(frozen=True)
class Shape:
    # The type constraints that an author might give it. Each takes every value of `make`, and `empty`.
    types: tuple[str, ...]
    empty: Value
    make: Callable[[Random], Value]


def word(random: Random) -> str:
    return random.choice(WORDS)


def words(random: Random, least: int = 1) -> list[str]:
    return random.sample(WORDS, random.randint(least, 3))


def port(random: Random) -> int:
    return random.choice([22, 80, 443, 8080])


def record(random: Random, name: str = "") -> dict[str, Value]:
    return {"name": name or word(random), "port": port(random), "zone": random.choice("abc")}


def sparse(random: Random, name: str = "") -> dict[str, Value]:
    return {key: value for key, value in record(random, name).items() if key != "port"}


def misspelt(random: Random, name: str = "") -> dict[str, Value]:
    return sparse(random, name) | {"prot": port(random)}


def wide(random: Random, name: str = "") -> dict[str, Value]:
    return record(random, name) | {"prot": port(random)}


def twins(random: Random) -> Value:
    return [record(random, name) | {"zone": "a"} for name in words(random, 2)]


def repeats(random: Random) -> Value:
    return [record(random)] * 2


def spread(random: Random) -> Value:
    return [record(random, name) | {"zone": zone} for name, zone in zip(words(random), "abc", strict=False)]


def lists_of(element: str) -> tuple[str, ...]:
    return (f"list({element})", f"list({element})", "list(any)", "list")


def maps_of(element: str) -> tuple[str, ...]:
    return (f"map({element})", f"map({element})", "map(any)", "map")


FULL = "object({ name = string, port = number, zone = string })"
OPTIONAL = "object({ name = string, port = optional(number), zone = string })"
PORTLESS = "object({ name = string, zone = string })"

NULL = Shape((), None, lambda _: None)
TEXT = Shape(("string",), "", word)
DIGITS = Shape(("string", "number"), None, lambda r: str(r.randint(0, 2)))
NUMBER = Shape(("number", "string"), 0, lambda r: r.randint(1, 2))
FLAG = Shape(("bool", "string"), None, lambda r: r.random() < 0.5)
FLAG_TEXT = Shape(("string", "bool"), None, lambda r: r.choice(["true", "false"]))

NAMES = Shape(lists_of("string"), [], lambda r: words(r, 2))
ONE_NAME = Shape(lists_of("string"), [], lambda r: [word(r)])
NO_NAMES = Shape(lists_of("string"), [], lambda _: [])
NAME_SET = Shape(("set(string)",), [], words)
PORTS = Shape((*lists_of("number"), "set(number)"), [], lambda r: r.sample([22, 80, 443], 2))
NESTED_NAMES = Shape(lists_of("list(string)"), [], lambda r: [words(r) for _ in range(r.randint(1, 2))])

LABELS = Shape(maps_of("string"), {}, lambda r: {name: word(r) for name in words(r)})
NO_LABELS = Shape(maps_of("string"), {}, lambda _: {})
NUMBERED = Shape(maps_of("string"), {}, lambda r: {str(at): word(r) for at in range(r.choice([2, 3, 11]))})
SCALARS = Shape(("map(any)", "map"), {}, lambda r: {"name": word(r), "port": port(r)})
MIXED = Shape((), {}, lambda r: {"name": word(r), "ports": [port(r)]})
PAIRS = Shape(lists_of("map(string)"), [], lambda r: [{name: word(r)} for name in words(r)])

RECORD = Shape((FULL, FULL, OPTIONAL, PORTLESS, "map(any)"), None, record)
SPARSE = Shape((OPTIONAL, OPTIONAL, PORTLESS, "map(string)"), None, sparse)
MISSPELT = Shape((OPTIONAL, "map(any)"), None, misspelt)
WIDE = Shape((FULL, "map(any)"), None, wide)

RECORDS = Shape((*lists_of(FULL), f"list({OPTIONAL})", f"set({FULL})"), [], spread)
ONE_RECORD = Shape(lists_of(FULL), [], lambda r: [record(r)])
TWINS = Shape(lists_of(FULL), [], twins)
REPEATS = Shape(lists_of(FULL), [], repeats)
NESTED_RECORDS = Shape(lists_of(f"list({FULL})"), [], lambda r: [spread(r)])
SPARSE_RECORDS = Shape(lists_of(OPTIONAL), [], lambda r: [sparse(r, name) for name in words(r)])
MISSPELT_RECORDS = Shape(lists_of(OPTIONAL), [], lambda r: [misspelt(r, name) for name in words(r)])
RECORD_MAP = Shape(maps_of(FULL), {}, lambda r: {name: record(r, name) for name in words(r)})
SPARSE_MAP = Shape(maps_of(OPTIONAL), {}, lambda r: {name: sparse(r, name) for name in words(r)})

TEAMS = Shape(maps_of("object({ members = list(string) })"), {}, lambda r: {n: {"members": words(r)} for n in words(r)})
SOLO_TEAMS = Shape(maps_of("object({ members = string })"), {}, lambda r: {n: {"members": word(r)} for n in words(r)})
