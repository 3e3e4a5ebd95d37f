"""Fixes one case, and compares its plans before and after."""

import difflib
import json
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from .engine import TIMEOUT_SECONDS, Difference, Engine, ToolFailed, install_modules
from .layouts import REPOSITORY, Case, Input


@dataclass(frozen=True)
class Fix:
    rule: str
    severity: str
    title: str


@dataclass
class Outcome:
    diff: str = ""
    fixes: list[Fix] = field(default_factory=list)
    planned: list[Input] = field(default_factory=list)
    # The first input whose plan differs.
    violation: tuple[Input, Difference] | None = None


def run(case: Case, tfmod: str, engine: Engine, folder: Path) -> Outcome:
    """Leaves the code in `before` and `after` under `folder`, beside the state of each input."""
    old, new = folder / "before", folder / "after"
    write(case, new)
    outcome = Outcome(fixes=fix(tfmod, new / REPOSITORY))
    fixed = {path.relative_to(new).as_posix(): path.read_text() for path in new.rglob("*") if path.is_file()}
    write(case, old)
    outcome.diff = diff(case.files, fixed)
    if not outcome.diff:
        return outcome
    for root, calls in case.calls.items():
        install_modules(old / root, calls)
        install_modules(new / root, calls)
    has_unknowns = any("terraform_data." in text for text in [*case.files.values(), *fixed.values()])
    for number, given in enumerate(dict.fromkeys(case.inputs)):
        before = engine.baseline(old, given, folder / f"{number}.tfstate")
        if not before:
            continue
        outcome.planned.append(given)
        if difference := engine.difference(new, given, before, has_unknowns):
            # A difference is the fix's doing only if the old code agrees with itself.
            if own := engine.difference(old, given, before, has_unknowns):
                raise ToolFailed(f"the old code differs from itself: {own.kind}\n{own.detail}")
            outcome.violation = (given, difference)
            break
    return outcome


def write(case: Case, folder: Path) -> None:
    for path, text in case.files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    # This marks the top of the repository.
    (folder / REPOSITORY / ".git").mkdir()


def fix(tfmod: str, repository: Path) -> list[Fix]:
    command = [tfmod, "fix", "--format", "json"]
    done = subprocess.run(command, cwd=repository, capture_output=True, encoding="utf-8", timeout=TIMEOUT_SECONDS)
    if done.returncode not in (0, 1):
        raise ToolFailed(f"`tfmod fix` exited with {done.returncode}: {done.stderr}{done.stdout}")
    report = json.loads(done.stdout)
    for finding in report["findings"]:
        if finding["rule"] == "syntax-error":
            raise ToolFailed(f"{finding['path']} does not parse: {finding['message']}")
    return [Fix(one["rule"], one["severity"], one["fix"]["title"]) for one in report["applied"]]


def diff(old: dict[str, str], new: dict[str, str]) -> str:
    lines: list[str] = []
    for path in sorted(old.keys() | new.keys()):
        then, now = old.get(path, "").splitlines(), new.get(path, "").splitlines()
        lines += difflib.unified_diff(then, now, f"before/{path}", f"after/{path}", lineterm="")
    return "\n".join(lines)
