"""Generates small configurations, runs plain `tfmod fix` on each, and checks that what planned before plans the same.

Only `terraform_data` is used, so nothing is downloaded, and an apply writes nothing but a temporary state file.
Exits 1 on a violation, and 2 on wrong usage, if a program fails, or if no configuration tested the promise.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import layouts, report, trial
from .engine import Engine, ToolFailed
from .trial import Outcome


def main() -> int:
    options = parse_arguments()
    outcomes: list[Outcome] = []
    errors = 0
    pool = ThreadPoolExecutor(options.jobs)
    try:
        indexes = range(options.start, options.start + options.count)
        for index, future in [(index, pool.submit(judge, options, index)) for index in indexes]:
            try:
                outcome = future.result()
            except (ToolFailed, subprocess.TimeoutExpired) as failure:
                print(f"error at seed {options.seed}, index {index}: {failure}", file=sys.stderr)
                errors += 1
                continue
            outcomes.append(outcome)
            report.print_violation(options.seed, index, outcome)
    finally:
        pool.shutdown(cancel_futures=True)
    report.print_totals(outcomes, errors)
    if any(outcome.violation for outcome in outcomes):
        return 1
    return 0 if errors == 0 and any(outcome.planned for outcome in outcomes) else 2


def judge(options: argparse.Namespace, index: int) -> Outcome:
    with tempfile.TemporaryDirectory(prefix="check-promise-") as scratch:
        is_sound = False
        try:
            outcome = trial.run(
                layouts.generate(options.seed, index), options.tfmod, Engine(options.engine), Path(scratch)
            )
            is_sound = not outcome.violation
            return outcome
        finally:
            if options.keep and not is_sound:
                shutil.copytree(scratch, options.keep / f"{options.seed}-{index}", dirs_exist_ok=True)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "--tfmod", type=program, default="tfmod", metavar="BINARY", help="the binary to check (default: tfmod)"
    )
    parser.add_argument("--engine", type=program, default="terraform", help="terraform (the default) or tofu")
    parser.add_argument("--seed", type=int, default=1, help="a seed and an index name one configuration (default: 1)")
    parser.add_argument("--start", type=int, default=0, metavar="INDEX", help="the first index (default: 0)")
    parser.add_argument("--count", type=positive, default=100, help="how many configurations (default: 100)")
    parser.add_argument(
        "--jobs", type=positive, default=os.cpu_count() or 1, help="how many at once (default: one for each core)"
    )
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="keep the code and states of each violation or error in DIR/SEED-INDEX"
    )
    return parser.parse_args()


def program(name: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise argparse.ArgumentTypeError(f"{name} is not a program")
    return os.path.abspath(path)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)
