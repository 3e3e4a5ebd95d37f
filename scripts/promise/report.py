"""Prints violations and totals."""

import shlex
from collections import Counter
from textwrap import indent

from .trial import Outcome


def print_violation(seed: int, index: int, outcome: Outcome) -> None:
    if not outcome.violation:
        return
    given, difference = outcome.violation
    print(f"VIOLATION at seed {seed}, index {index}")
    for fix in outcome.fixes:
        print(f"  {fix.rule}: {fix.title}")
    print(indent(outcome.diff, "    "))
    where = shlex.join([given.root, f"TF_WORKSPACE={given.workspace}", *given.flags])
    print(f"  {'Seen' if given.is_seen else 'Unseen'} input {difference.kind}: {where}")
    print(indent(difference.detail, "    "))
    print(flush=True)


def print_totals(outcomes: list[Outcome], errors: int) -> None:
    fixed = [outcome for outcome in outcomes if outcome.diff]
    tested = [outcome for outcome in fixed if outcome.planned]
    violated = [outcome for outcome in tested if outcome.violation]
    repaired = [outcome for outcome in tested if any(fix.severity != "note" for fix in outcome.fixes)]
    planned = [given for outcome in tested for given in outcome.planned]

    columns = [by_rule(fixed), by_rule(tested), by_rule(violated)]
    print(f"{'Configurations with a fix of':32}{'fixed':>10}{'tested':>10}{'violated':>10}")
    for rule in sorted(columns[0]):
        print(f"{rule:32}" + "".join(f"{column[rule]:10}" for column in columns))
    print(f"\n{len(outcomes) + errors:6} configurations")
    print(f"{len(fixed):6} got a fix")
    print(f"{len(tested):6} of those had an input that planned before, and so test the promise")
    print(f"{len(repaired):6} of those had an error or a warning repaired, not only a note")
    print(f"{len(planned):6} inputs compared, {sum(not given.is_seen for given in planned)} of them unseen by tfmod")
    print(f"{len(violated):6} configurations with a violation")
    if errors:
        print(f"{errors:6} could not be judged")


def by_rule(outcomes: list[Outcome]) -> Counter[str]:
    return Counter(rule for outcome in outcomes for rule in {fix.rule for fix in outcome.fixes})
