"""The comparison sees each kind of change, and nothing else: `python3 -m unittest discover -s scripts`."""

import shutil
import tempfile
import unittest
from pathlib import Path

from . import hcl
from .engine import Engine
from .layouts import Input

ANCHOR = hcl.resource("anchor", {"input": '"a"'})


def holding(code: str) -> str:
    return ANCHOR + hcl.resource("it", {"input": code})


def output(code: str, is_sensitive: bool = False) -> str:
    return hcl.block('output "it"', {"value": code, "sensitive": hcl.literal(is_sensitive)})


class Comparison(unittest.TestCase):
    def expect(self, kind: str | None, old: str, new: str) -> None:
        programs = [name for name in ("terraform", "tofu") if shutil.which(name)]
        self.assertTrue(programs, "terraform or tofu is needed")
        for program in programs:
            with self.subTest(program), tempfile.TemporaryDirectory() as scratch:
                engine, folder, given = Engine(program), Path(scratch), Input(".")
                (folder / "main.tf").write_text(old)
                before = engine.baseline(folder, given, folder / "old.tfstate")
                assert before, "the old code plans"
                (folder / "main.tf").write_text(new)
                difference = engine.difference(folder, given, before, has_unknowns=True)
                self.assertEqual(difference.kind if difference else None, kind, difference)

    def test_another_spelling_is_the_same(self) -> None:
        self.expect(
            None,
            holding('"${terraform_data.anchor.id}"') + output("[1].0"),
            holding("terraform_data.anchor.id") + output("1"),
        )

    def test_a_move_is_the_same(self) -> None:
        moved = hcl.block("moved", {"from": "terraform_data.old[0]", "to": 'terraform_data.new["a"]'})
        self.expect(
            None, hcl.resource("old", {"count": "1"}), hcl.resource("new", {"for_each": 'toset(["a"])'}) + moved
        )

    def test_an_address_differs(self) -> None:
        self.expect("plans a change", hcl.resource("it", {"count": "1"}), hcl.resource("other", {"count": "1"}))

    def test_a_type_differs(self) -> None:
        self.expect("plans a change", holding('["a"]'), holding('tolist(["a"])'))
        self.expect("changes an output", output('["a"]'), output('toset(["a"])'))

    def test_sensitivity_differs(self) -> None:
        self.expect("plans a change", holding('"a"'), holding('sensitive("a")'))
        self.expect("changes an output", output('"a"'), output('"a"', is_sensitive=True))

    def test_a_hash_of_an_unknown_differs(self) -> None:
        old, new = (holding(f'sha256("${{terraform_data.anchor.id}}-{word}")') for word in ("main", "orders"))
        self.expect("plans a change", old, new)

    def test_a_value_that_became_unknown_differs(self) -> None:
        self.expect(
            "first plan differs", holding("terraform_data.anchor.input"), holding("terraform_data.anchor.output")
        )
        self.expect("first plan differs", ANCHOR + output('"a"'), ANCHOR + output("terraform_data.anchor.output"))

    def test_a_new_error_differs(self) -> None:
        self.expect("no longer plans", holding("[1][0]"), holding("[1][1]"))
