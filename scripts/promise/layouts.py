"""Spreads a module over a repository, and lists the inputs that the promise covers there.

An input that tfmod never sees is one that it must allow for: another workspace, a value for a root's variable that not
every environment sets, or a caller of a module that only examples call.
"""

import posixpath
from dataclasses import dataclass, replace
from random import Random

from . import features, hcl
from .features import Module, Variable
from .hcl import Value

# The folder that tfmod is run in. What lies beside it is never seen.
REPOSITORY = "repository"
STAGES = ["dev", "staging", "prod"]

Values = dict[str, Value]


@dataclass(frozen=True)
class Input:
    root: str
    flags: tuple[str, ...] = ()
    workspace: str = "default"
    is_seen: bool = True


@dataclass(frozen=True)
class Case:
    files: dict[str, str]
    inputs: list[Input]
    # For each root that calls a module, the `source` of each call.
    calls: dict[str, dict[str, str]]


def generate(seed: int, index: int) -> Case:
    random = Random(f"{seed}/{index}")
    module = features.compose(random)
    case = Case({}, [], {})
    layout = random.choices([root_only, called_with_variables, called_with_literals, published], [9, 4, 1, 6])[0]
    layout(random, module, case)
    if "terraform.workspace" in module.code():
        last = case.inputs[-1]
        case.inputs.append(Input(last.root, last.flags, workspace="prod", is_seen=False))
    return case


def root_only(random: Random, module: Module, case: Case) -> None:
    case.files[f"{REPOSITORY}/main.tf"] = module.code()
    add_environments(random, module.variables, case)


def called_with_variables(random: Random, module: Module, case: Case) -> None:
    case.files[f"{REPOSITORY}/modules/app/main.tf"] = module.code()
    variables = [handed_on(random, variable) for variable in module.variables]
    arguments = {variable.name: f"var.{variable.name}" for variable in variables}
    parts = [variable.declaration() for variable in variables]
    parts.append(call(module, case, REPOSITORY, "app", f"{REPOSITORY}/modules/app", arguments))
    case.files[f"{REPOSITORY}/main.tf"] = "\n".join(parts)
    add_environments(random, variables, case)


def called_with_literals(random: Random, module: Module, case: Case) -> None:
    folder = f"{REPOSITORY}/modules/app"
    case.files[f"{folder}/main.tf"] = module.code()
    add_caller(module, case, f"{REPOSITORY}/live/dev", folder, slipping(random, module.variables))
    add_caller(module, case, f"{REPOSITORY}/live/prod", folder, fitting(random, module.variables, omit=0.2))


def published(random: Random, module: Module, case: Case) -> None:
    folder = random.choice([REPOSITORY, f"{REPOSITORY}/modules/app"])
    case.files[f"{folder}/main.tf"] = module.code()
    add_caller(module, case, f"{REPOSITORY}/examples/basic", folder, slipping(random, module.variables))
    add_caller(module, case, "outside/first", folder, fitting(random, module.variables, omit=0.4))
    add_caller(module, case, "outside/second", folder, fitting(random, module.variables, omit=0))


def handed_on(random: Random, variable: Variable) -> Variable:
    """The root's variable for one of the child's: the same, or without its type."""
    dropped = random.choice([(), ("type",)])
    arguments = {key: code for key, code in variable.arguments.items() if key not in dropped}
    return replace(variable, arguments=arguments, validation="")


def call(module: Module, case: Case, root: str, name: str, folder: str, arguments: dict[str, str]) -> str:
    source = posixpath.relpath(folder, root)
    if not source.startswith("../"):
        source = f"./{source}"
    case.calls[root] = {name: source}
    block = hcl.block(f'module "{name}"', {"source": hcl.literal(source)} | arguments)
    return block + "\n" + module.output(name, f"module.{name}")


def add_caller(module: Module, case: Case, root: str, folder: str, values: Values) -> None:
    case.files[f"{root}/main.tf"] = call(module, case, root, "app", folder, hcl.literals(values))
    case.inputs.append(Input(root, is_seen=root.startswith(REPOSITORY)))


def add_environments(random: Random, variables: list[Variable], case: Case) -> None:
    environments = [slipping(random, variables)]
    # A required variable has no slip to show without a var file, and no other value if the only one sets it.
    has_defaults = not any(variable.is_required for variable in variables)
    style = random.choice(["none", "automatic", "named", "named", "named", "named"]) if has_defaults else "named"
    if style == "none":
        environments = [{}]
        flags: list[tuple[str, ...]] = [()]
    elif style == "automatic":
        # Each variable that it leaves out is open to other values.
        if variables:
            environments[0].pop(random.choice(variables).name, None)
        case.files[f"{REPOSITORY}/terraform.tfvars"] = hcl.assignments(hcl.literals(environments[0]))
        flags = [()]
    else:
        environments += [fitting(random, variables, omit=0.25) for _ in range(random.choice([1, 1, 2]))]
        switched_off: Values = {variable.name: False for variable in variables if variable.is_switch}
        if switched_off and random.random() < 0.6:
            # The slip's own value works here, so a repair at its source has a plan to change.
            environments[-1] = environments[0] | switched_off
        folder = random.choice(["", "environments/"])
        flags = []
        for stage, values in zip(STAGES, environments, strict=False):
            # A var file that sets nothing belongs to no module, so each sets this.
            case.files[f"{REPOSITORY}/{folder}{stage}.tfvars"] = hcl.assignments(
                hcl.literals(values | {"stage": stage})
            )
            flags.append((f"-var-file={folder}{stage}.tfvars",))
        case.files[f"{REPOSITORY}/stage.tf"] = hcl.block('variable "stage"', {"type": "string"})
    case.inputs.extend(Input(REPOSITORY, own) for own in flags)

    opened = [variable for variable in variables if not all(variable.name in values for values in environments)]
    if opened:
        for number in range(2 if len(flags) == 1 else 1):
            values = fitting(random, opened, omit=0)
            extra = [override(variable, values[variable.name], f"{number}", case) for variable in opened]
            case.inputs.append(Input(REPOSITORY, (*random.choice(flags), *extra), is_seen=False))


def override(variable: Variable, value: Value, label: str, case: Case) -> str:
    """A flag that sets a variable from outside the repository."""
    # For any other variable `-var` gives a string, whatever is written.
    if variable.arguments.get("type", "string") not in ("string", "number", "bool"):
        return f"-var={variable.name}={hcl.literal(value)}"
    path = f"outside/{variable.name}-{label}.tfvars"
    case.files[path] = hcl.assignments(hcl.literals({variable.name: value}))
    return f"-var-file=../{path}"


def slipping(random: Random, variables: list[Variable]) -> Values:
    """Values that show the slip, unless they leave it to a default."""
    given = [variable for variable in variables if variable.is_required or random.random() < 0.75]
    return {variable.name: random.choice(variable.slips).make(random) for variable in given}


def fitting(random: Random, variables: list[Variable], omit: float) -> Values:
    given = [variable for variable in variables if variable.is_required or random.random() >= omit]
    return {variable.name: random.choice(variable.fits).make(random) for variable in given}
