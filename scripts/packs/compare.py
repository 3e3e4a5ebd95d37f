#!/usr/bin/env python3
"""Checks a pack against the schemas of the old and the new provider.

Every path that a rule writes must exist in the new schema, and every type or argument that vanished must be
rewritten, reported or listed in NOT_COVERED. Exits with 1 if not.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

import blocks
import schema
from blocks import Block
from schema import Node, Schema

RULES = Path(__file__).resolve().parents[2] / "rules"
REWRITING = ("move", "remove", "toggle", "export")

# Results of data sources that the old schemas let code set, to no effect. They can still be read.
NOT_COVERED = {
    "data.aws_auditmanager_control.control_mapping_sources",
    "data.aws_auditmanager_framework.control_sets",
    "data.aws_devopsguru_resource_collection.cloudformation",
    "data.aws_devopsguru_resource_collection.tags",
    "data.aws_emr_supported_instance_types.supported_instance_types",
    "data.aws_opensearch_domain.off_peak_window_options",
    "data.aws_redshift_data_shares.data_shares",
    "data.aws_redshift_producer_data_shares.data_shares",
    "data.aws_servicequotas_templates.templates",
    "data.aws_ssoadmin_application.portal_options",
    "data.aws_ssoadmin_application_assignments.application_assignments",
    "data.aws_ssoadmin_application_providers.application_providers",
    "data.aws_synthetics_runtime_versions.runtime_versions",
    "data.azurerm_batch_account.encryption",
    "data.azurerm_eventgrid_domain.inbound_ip_rule",
    "data.azurerm_eventgrid_domain.public_network_access_enabled",
    "data.azurerm_eventgrid_domain.tags",
    "data.azurerm_eventgrid_topic.tags",
    "data.azurerm_logic_app_standard.site_config",
    "data.azurerm_logic_app_standard.tags",
    "data.azurerm_network_ddos_protection_plan.tags",
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pack", choices=sorted(folder.name for folder in RULES.glob("*@*")))
    parser.add_argument("old", type=Path, help="the output of `providers schema -json` with the old provider")
    parser.add_argument("new", type=Path, help="the same with the new provider")
    options = parser.parse_args()
    provider = options.pack.partition("@")[0]
    old, new = schema.load(options.old, provider), schema.load(options.new, provider)
    targets = [target for file in sorted((RULES / options.pack).glob("*.hcl")) for target in targets_in(file)]

    problems = [problem for target in targets for problem in wrong_writes(target, old, new)]
    counts: Counter[str] = Counter()
    for key, node in old.items():
        actions = [action for target in targets if applies(target, key) for action in target.blocks]
        for path, fate in fates(node, new.get(key), actions):
            name = ".".join(filter(None, (*key, path)))
            if not fate and name in NOT_COVERED:
                fate = "listed as not covered"
            if not fate:
                problems.append(f"{name} vanished, and no rule says so")
            counts[f"{'arguments and attributes' if path else 'types'} {fate or 'missed'}"] += 1
    for what, count in sorted(counts.items()):
        print(f"{count:4} {what}")
    for problem in problems:
        print(f"error: {problem}")
    return 1 if problems else 0


def targets_in(file: Path) -> Iterator[Block]:
    """Each target with all its names as labels, and its actions with the arguments of their presets."""
    top = blocks.load(file)
    presets = {block.labels[0]: block for block in top if block.kind == "preset"}
    for target in (block for rule in top if rule.kind == "rule" for block in rule.blocks):
        if target.kind in ("resource", "data", "provider"):
            target.labels += re.findall(r'"([^"]+)"', target.arguments.get("names", ""))
            for action in target.blocks:
                if preset := presets.get(text(action, "preset")):
                    action.arguments = preset.arguments | action.arguments
                    action.blocks += preset.blocks
            yield target


def applies(target: Block, key: tuple[str, str]) -> bool:
    return target.kind == key[0] and any(fnmatch(key[1], label) for label in target.labels)


def text(action: Block, name: str) -> str:
    return action.arguments.get(name, "").strip('"')


def wrong_writes(target: Block, old: Schema, new: Schema) -> Iterator[str]:
    # A path that another action moves on or drops is only a stop on the way.
    passing = {label for action in target.blocks if action.kind in REWRITING for label in action.labels}
    for key in filter(lambda key: applies(target, key), old | new):
        for action in target.blocks:
            for path, is_set in written(action):
                node = new[key].find(path) if key in new else None
                if path not in passing and (not node or (is_set and key[0] == "resource" and not node.is_writable)):
                    yield f"{'.'.join(key)}: `{action.kind}` writes {path}, which the new schema does not take"


def written(action: Block) -> Iterator[tuple[str, bool]]:
    """The paths that an action leaves in the code, and whether each is set or only read."""
    if action.kind == "move":
        to = text(action, "to")
        yield to, True
        for block in action.blocks:
            prefix = f"{to}." if block.kind == "content" else re.sub(r"[^.]*$", "", to)
            yield from ((prefix + name, True) for name in block.arguments)
    elif action.kind == "export" and "to" in action.arguments:
        yield text(action, "to"), False
    elif action.kind == "toggle":
        yield text(action, "block"), True
    elif action.kind in ("set", "convert", "reshape", "export", "default") or text(action, "absent") == "true":
        yield from ((label, action.kind in ("set", "convert", "report", "default")) for label in action.labels)


def fates(old: Node, new: Node | None, actions: list[Block], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Each path that is gone or can no longer be set, with what the actions do about it; empty for nothing."""
    if new is None:
        yield "", "reported" if any(not action.labels for action in actions) else ""
        return
    for name, child in old.children.items():
        path, kept = prefix + name, new.children.get(name)
        if kept and (kept.is_writable or not child.is_writable):
            yield from fates(child, kept, actions, f"{path}.")
            continue
        own = [
            action for action in actions if path in action.labels or f'"{name}"' in action.arguments.get("absorbs", "")
        ]
        yield path, "rewritten" if any(action.kind in REWRITING for action in own) else "reported" if own else ""
        # What a renamed block holds must have its place under the new name.
        renames = [
            action for action in own if action.kind == "move" and not {"value", "for_each"} & set(action.arguments)
        ]
        for to in (text(action, "to") for action in renames if child.children):
            if renamed := new.children.get(to.rpartition(".")[2]):
                yield from fates(child, renamed, actions, f"{to}.")


if __name__ == "__main__":
    raise SystemExit(main())
