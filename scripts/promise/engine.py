"""Asks the engine whether new code plans what old code did.

The old code is applied, which for `terraform_data` only writes a state file, and the new code must plan no change to
that state. So the engine itself compares addresses, values, types and sensitivity, follows `moved` blocks, and sees
into values that a first plan leaves unknown. The two first plans are then compared for which parts are unknown.
"""

import difflib
import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .layouts import Input

# Without the garbage collector and with one thread, so short a run takes a fifth less processor time.
ENVIRONMENT = {"CHECKPOINT_DISABLE": "1", "TF_CLI_CONFIG_FILE": os.devnull, "GOGC": "off", "GOMAXPROCS": "1"}
TIMEOUT_SECONDS = 300

# In a rendered plan: a resource instance with its arguments, and the root outputs.
CREATION = re.compile(r"^  # ([^\n]+) will be created\n(.*?)^    }$", re.MULTILINE | re.DOTALL)
OUTPUTS = re.compile(r"^Changes to Outputs:\n((?: .*\n)+)", re.MULTILINE)
MOVE = re.compile(r"^  # (.+) has moved to (.+)$", re.MULTILINE)
CHANGE = re.compile(r"^  # .+ (?:will be|must be) |^Changes to Outputs:", re.MULTILINE)
PLAN_END = re.compile(r"^(?:You can apply|Apply complete|\S+: (?:Creating|Modifying|Destroying))", re.MULTILINE)
PLANNED = re.compile(r"^(?:Plan: |Changes to Outputs:|No changes\.)", re.MULTILINE)


class ToolFailed(Exception):
    """A program gave no usable answer."""


@dataclass(frozen=True)
class Baseline:
    """What the old code did with one input."""

    first_plan: str
    # None if it planned, but could not be applied.
    state: Path | None


@dataclass(frozen=True)
class Difference:
    kind: str
    detail: str


def install_modules(root: Path, calls: dict[str, str]) -> None:
    """Writes all that `init` would for local modules, and saves running it."""
    modules = [{"Key": "", "Source": "", "Dir": "."}]
    modules += [{"Key": name, "Source": source, "Dir": source} for name, source in calls.items()]
    manifest = root / ".terraform/modules/modules.json"
    manifest.parent.mkdir(parents=True)
    manifest.write_text(json.dumps({"Modules": modules}))


@dataclass(frozen=True)
class Engine:
    program: str

    def baseline(self, old: Path, given: Input, state: Path) -> Baseline | None:
        """None if the old code does not plan."""
        done = self._apply(old, given, state)
        if done.returncode == 0:
            return Baseline(done.stdout, state)
        # The plan held if the apply began.
        if ": Creating..." in done.stdout:
            return Baseline(done.stdout, None)
        return None

    def difference(self, new: Path, given: Input, before: Baseline, has_unknowns: bool) -> Difference | None:
        """`has_unknowns` is false only if neither code reads a resource, so that a first plan would show no more."""
        moves: dict[str, str] = {}
        if before.state:
            state = before.state.with_suffix(".after.tfstate")
            shutil.copy(before.state, state)
            done = self._apply(new, given, state)
            if done.returncode != 0:
                return Difference("no longer plans", done.stderr.strip())
            if change := CHANGE.search(done.stdout):
                return Difference("plans a change", PLAN_END.split(done.stdout[change.start() :])[0].rstrip())
            # A plan shows no change where an output only gets another type or sensitivity.
            if changes := _changed_lines(_outputs(before.state), _outputs(state)):
                return Difference("changes an output", changes)
            if not has_unknowns:
                return None
            moves = dict(MOVE.findall(done.stdout))
        done = self._run(new, given, "plan")
        if done.returncode != 0:
            return Difference("no longer plans from an empty state", done.stderr.strip())
        if changes := _changed_lines(_first_plan(before.first_plan, moves), _first_plan(done.stdout, {})):
            return Difference("first plan differs", changes)
        return None

    def _apply(self, case: Path, given: Input, state: Path) -> subprocess.CompletedProcess[str]:
        return self._run(case, given, "apply", "-auto-approve", f"-state={state}", "-backup=-")

    def _run(self, case: Path, given: Input, *arguments: str) -> subprocess.CompletedProcess[str]:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("TF_")}
        done = subprocess.run(
            [self.program, *arguments, "-input=false", "-lock=false", "-no-color", *given.flags],
            cwd=case / given.root,
            env=inherited | ENVIRONMENT | {"TF_WORKSPACE": given.workspace},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=TIMEOUT_SECONDS,
        )
        is_answer = PLANNED.search(done.stdout) if done.returncode == 0 else "Error: " in done.stderr
        if not is_answer or re.search(r"Error: Module (not installed|source has changed)", done.stderr):
            raise ToolFailed(f"`{self.program} {arguments[0]}` exited with {done.returncode}: {done.stderr.strip()}")
        return done


def _first_plan(rendered: str, moves: dict[str, str]) -> list[str]:
    """The lines that say what is created and output, by the address that each instance has after the moves."""
    instances = sorted((moves.get(address, address), body) for address, body in CREATION.findall(rendered))
    # A body's first line repeats the resource's name, which a move may change.
    lines = [line for address, body in instances for line in [address, *body.splitlines()[1:]]]
    return lines + "".join(OUTPUTS.findall(rendered)).splitlines()


def _outputs(state: Path) -> list[str]:
    """A line for each root output, with its value, type and sensitivity."""
    outputs = json.loads(state.read_text())["outputs"]
    return [f"{name} = {json.dumps(output, sort_keys=True)}" for name, output in sorted(outputs.items())]


def _changed_lines(old: list[str], new: list[str]) -> str:
    return "\n".join(difflib.unified_diff(old, new, "before", "after", lineterm=""))
