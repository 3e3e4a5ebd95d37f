#!/usr/bin/env python3
"""Migrates a copy of each module, and lists the errors of `terraform validate` that were no finding of that run.

An error counts as found if a finding is on its line, or in the same top-level block and about a name that the error
mentions. Modules that cannot be initialised from the plugin directory alone are skipped. Exits with 1 on a miss.
"""

import argparse
import json
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from blocks import PARSER

# A file that is not in the repository, a removed function, or a variable or provider block that a wrapper generates.
NOT_THE_PROVIDER = (
    r"no file exists at|no such file|function was deprecated|Reference to undeclared|Provider configuration not present"
)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pack")
    parser.add_argument("plugins", type=Path, help="a directory for `init -plugin-dir`, with the new provider")
    parser.add_argument("modules", type=Path, nargs="+", help="each is copied with what lies below it")
    parser.add_argument("--tfmod", type=Path, default=Path(__file__).resolve().parents[2] / "target/debug/tfmod")
    options = parser.parse_args()
    counts: Counter[str] = Counter()
    for module in options.modules:
        with tempfile.TemporaryDirectory() as scratch:
            copy = Path(scratch) / "module"
            ignored = shutil.ignore_patterns(".terraform*", "*.tftest.hcl")
            shutil.copytree(module, copy, copy_function=shutil.copyfile, ignore=ignored)
            copy.chmod(0o700)
            report = json.loads(run(copy, options.tfmod.resolve(), "migrate", options.pack, "--format", "json").stdout)
            plugins = f"-plugin-dir={options.plugins.resolve()}"
            if has_remote_calls(copy) or run(copy, "terraform", "init", "-backend=false", plugins).returncode:
                counts["modules skipped"] += 1
                continue
            diagnostics = json.loads(run(copy, "terraform", "validate", "-json").stdout)["diagnostics"]
            every = [one for one in diagnostics if one["severity"] == "error"]
            errors = [error for error in every if not re.search(NOT_THE_PROVIDER, error["summary"] + error["detail"])]
            counts["errors that are not the provider's"] += len(every) - len(errors)
            missed = [error for error in errors if not is_found(copy, error, report["findings"])]
            # The other direction: an error of tfmod's own in a module that the engine accepts.
            refused = [] if every else [one for one in report["findings"] if one["severity"] == "error"]
        counts.update({"modules": 1, "modules with errors": bool(errors), "errors": len(errors), "missed": len(missed)})
        counts["refused, though valid"] += len(refused)
        print(f"{module}: {len(errors)} errors, {len(missed)} missed", flush=True)
        for error in missed:
            place = error.get("range", {})
            where = f"{place.get('filename')}:{place.get('start', {}).get('line')}"
            print(f"  missed {where}: {error['summary']}: {' '.join(error['detail'].split())}")
        for finding in refused:
            print(f"  valid {finding['path']}:{finding['line']}: {finding['message']}")
    for what, count in sorted(counts.items()):
        print(f"{count:4} {what}")
    return 1 if counts["missed"] else 0


def run(directory: Path, *command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=directory, capture_output=True, text=True, check=False)


def has_remote_calls(module: Path) -> bool:
    """`init` would download them."""
    trees = (PARSER.parse(file.read_bytes()).root_node for file in module.rglob("*.tf"))
    tops = (block.text or b"" for tree in trees for body in tree.children for block in body.children)
    return any(top.startswith(b"module") and not re.search(rb'\bsource\s*=\s*"\.\.?/', top) for top in tops)


def is_found(module: Path, error: dict[str, Any], findings: list[dict[str, Any]]) -> bool:
    if "range" not in error:
        return False
    file, line = error["range"]["filename"], error["range"]["start"]["line"]
    tree = PARSER.parse((module / file).read_bytes()).root_node
    spans = (range(top.start_point.row + 1, top.end_point.row + 2) for body in tree.children for top in body.children)
    block = next((span for span in spans if line in span), range(0))
    words = set(re.findall(r"\w+", error["summary"] + " " + error["detail"]))
    for finding in findings:
        names = {quoted.split(" ")[0].split(".")[-1] for quoted in re.findall(r"`([^`]+)`", finding["message"])}
        if finding["path"] == file and (finding["line"] == line or (finding["line"] in block and names & words)):
            return True
    return False


if __name__ == "__main__":
    raise SystemExit(main())
