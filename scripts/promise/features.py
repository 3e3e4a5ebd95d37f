"""Composes a module: each value has a source, a use, perhaps a switch before that use, and readers that work."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from random import Random

from . import hcl, shapes, uses
from .hcl import Value
from .shapes import Shape
from .uses import Use

# Singular and plural, since a rule may take a name for evidence.
NAMES = ["hosts", "site", "rules", "setting", "zones", "target", "config", "items"]

# A setting's value where it hides code, its value where it shows it, and the test for the latter.
MODES: list[tuple[Value, Value, str]] = [(False, True, ""), (True, False, " == false"), ("test", "live", ' == "live"')]

# Ways to put a value of any shape into the plan, beside something that tfmod cannot know.
VEILS = [
    '"${terraform.workspace}-${jsonencode(SUBJECT)}"',
    'sha256("${terraform.workspace}-${jsonencode(SUBJECT)}")',
    '"${terraform_data.anchor.id}-${jsonencode(SUBJECT)}"',
    "sha256(jsonencode([terraform_data.anchor.id, SUBJECT]))",
    "{ id = terraform_data.anchor.id, value = SUBJECT }",
    'terraform.workspace == "prod" ? SUBJECT : null',
    "sensitive(SUBJECT)",
]

# Ways to put CODE where only some inputs reach it, beside something that is in the plan for the others.
GATES = [
    "[BESIDE, OPEN ? CODE : null]",
    "OPEN ? jsonencode(CODE) : jsonencode(BESIDE)",
    "OPEN ? CODE : 0",
    "jsonencode([BESIDE, [for one in (OPEN ? [1] : []) : CODE]])",
    "{ beside = BESIDE, some = [for one in [1] : CODE if OPEN] }",
    '"${jsonencode(BESIDE)}%{ if OPEN }${jsonencode(CODE)}%{ endif }"',
]


@dataclass(frozen=True)
class Variable:
    name: str
    # The arguments of its block.
    arguments: dict[str, str]
    # What callers give it: at least one that tfmod sees gives a slip, and the others mostly what fits.
    slips: Sequence[Shape]
    fits: Sequence[Shape]
    validation: str = ""
    is_switch: bool = False

    @property
    def is_required(self) -> bool:
        return "default" not in self.arguments

    def declaration(self) -> str:
        arguments = {"condition": self.validation, "error_message": '"The value is not allowed."'}
        nested = hcl.block("validation", arguments) if self.validation else ""
        return hcl.block(f'variable "{self.name}"', self.arguments, nested)


@dataclass
class Module:
    has_secrets: bool
    # How often a value is veiled. One plain reader is enough to warn tfmod, so some modules have none.
    veil_chance: float
    variables: list[Variable] = field(default_factory=list)
    locals: dict[str, str] = field(default_factory=dict)
    blocks: list[str] = field(default_factory=list)

    def output(self, name: str, value: str) -> str:
        """A root's output must say so if it might hold a sensitive value."""
        is_secret = self.has_secrets or "sensitive(" in value + self.code()
        return hcl.block(f'output "{name}"', {"value": value} | ({"sensitive": "true"} if is_secret else {}))

    def code(self) -> str:
        parts = [variable.declaration() for variable in self.variables]
        if self.locals:
            parts.append(hcl.block("locals", self.locals))
        parts += self.blocks
        if any("terraform_data.anchor" in part for part in parts):
            parts.append(hcl.resource("anchor", {}))
        return "\n".join(parts)


def compose(random: Random) -> Module:
    module = Module(has_secrets=random.random() < 0.15, veil_chance=random.choice([0, 0.3, 1, 1]))
    first, second = random.sample(NAMES, 2)
    add_feature(random, module, first, random.choice(uses.SLIPS if random.random() < 0.9 else uses.ODDITIES))
    if random.random() < 0.25:
        add_feature(random, module, second, random.choice(uses.ODDITIES))
    return module


def add_feature(random: Random, module: Module, name: str, use: Use) -> None:
    slip, fit = random.choice(use.slips), random.choice(use.fits)
    code = random.choice(use.spellings)
    if use.is_validation or random.random() < 0.88:
        subject = f"var.{name}"
        variable = declare(
            random, name, slip, fit, is_typed=random.random() < (0.85 if use in uses.DECLARATIONS else 0.5)
        )
        if module.has_secrets and not use.for_each:
            variable.arguments["sensitive"] = "true"
        if use.is_validation:
            variable = replace(variable, validation=code.replace("SUBJECT", subject))
        module.variables.append(variable)
        if random.random() < 0.2:
            module.locals[f"given_{name}"] = subject
            subject = f"local.given_{name}"
    else:
        subject = f"local.{name}"
        module.locals[name] = local_value(random, module, name, slip, fit)

    def fill(template: str) -> str:
        template = template.replace("DERIVED", f"local.{name}_view").replace("PEER", f"terraform_data.{name}_peer")
        return template.replace("SUBJECT", subject)

    if use.derived:
        module.locals[f"{name}_view"] = fill(use.derived)
    if use.peer:
        module.blocks.append(hcl.resource(f"{name}_peer", {use.peer[0]: fill(use.peer[1]), "input": '"peer"'}))
    if use.for_each or use.count:
        gated = gate(random, module, name, fill(code), "each.key" if use.for_each else "count.index")
        add_repetition(random, module, name, gated, fill(use.for_each), fill(use.count))
    elif not use.is_validation:
        add_expression(random, module, name, gate(random, module, name, fill(code), subject))
        if not code.startswith("<<") and random.random() < 0.25:
            add_reader(random, module, f"{name}_attempt", f'try({fill(code)}, "none")')
    if use.is_validation or random.random() < 0.75:
        add_reader(random, module, f"{name}_reader", fill("DERIVED" if use.derived else "SUBJECT"))
    if random.random() < 0.1:
        add_fussy_input(random, module, name)
    if random.random() < 0.02:
        add_near_miss(random, module, name, subject)


def declare(random: Random, name: str, slip: Shape, fit: Shape, is_typed: bool) -> Variable:
    """A variable whose default fits its type, since otherwise the module would not load for any input."""
    arguments: dict[str, str] = {}
    typed = fit if random.random() < 0.8 else slip
    if is_typed and typed.types:
        arguments["type"] = random.choice(typed.types)
        defaults = [typed.make(random), typed.empty, None]
        sources = [typed] * len(defaults)
        fits = [typed, typed, emptied(typed)]
    else:
        if random.random() < 0.5:
            arguments["type"] = "any"
        defaults = [slip.make(random), slip.make(random), fit.make(random), slip.empty, fit.empty, None]
        sources = [slip, slip, fit, slip, fit, fit]
        fits = [fit]
    if random.random() < 0.8:
        chosen = random.choice(defaults)
        arguments["default"] = hcl.literal(chosen)
        if arguments.get("type", "any") == "any" and arguments["default"] not in ('""', "[]", "{}", "null"):
            # The promise takes such a default to show the shape, so no other shape comes from out of sight.
            fits = [next(shape for shape, default in zip(sources, defaults, strict=True) if default is chosen)]
        if arguments["default"] != "null" and random.random() < 0.1:
            arguments["nullable"] = "false"
    return Variable(name, arguments, [slip], fits)


def emptied(shape: Shape) -> Shape:
    return Shape(shape.types, shape.empty, lambda _: shape.empty)


def constant(value: Value) -> Shape:
    return Shape((), value, lambda _: value)


def local_value(random: Random, module: Module, name: str, slip: Shape, fit: Shape) -> str:
    """An index chooses, since a conditional would convert one value to the type of the other."""
    wrong, right = hcl.literal(slip.make(random)), hcl.literal(fit.make(random))
    return f"[{wrong}, {right}][{switch(random, module, f'old_{name}')} ? 0 : 1]"


def switch(random: Random, module: Module, name: str) -> str:
    """A condition that holds where the slip is seen, and often nowhere else."""
    if random.random() < 0.1:
        return 'terraform.workspace != "prod"'
    arguments = {"type": "bool", "default": random.choice(["true", "true", "false"])}
    module.variables.append(
        Variable(
            f"use_{name}", arguments, [constant(True)], [constant(False), constant(False), shapes.FLAG], is_switch=True
        )
    )
    return f"var.use_{name}"


def gate(random: Random, module: Module, name: str, code: str, beside: str) -> str:
    """Now and then puts the code behind a condition that holds for small numbers, which are all that tfmod makes up."""
    if code.startswith("<<") or random.random() >= 0.25:
        return code
    arguments = {"type": "number", "default": "1"}
    module.variables.append(Variable(f"{name}_size", arguments, [constant(1)], [constant(500)]))
    gated = random.choice(GATES).replace("OPEN", f"var.{name}_size < 100").replace("BESIDE", beside)
    return gated.replace("CODE", f"({code})" if " ? " in code else code)


def add_fussy_input(random: Random, module: Module, name: str) -> None:
    """A variable that takes no made-up text, by a validation or by a function in each resource."""
    ranges = [constant("10.0.0.0/8")]
    validation = random.choice([f'endswith(var.{name}_range, "/8")', ""])
    module.variables.append(Variable(f"{name}_range", {"type": "string"}, ranges, ranges, validation))
    use = f"  triggers_replace = cidrsubnet(var.{name}_range, 4, 1)\n}}\n"
    for position, block in enumerate(module.blocks):
        if block.startswith("resource") and "triggers_replace" not in block:
            module.blocks[position] = block.rstrip().removesuffix("}") + use


def add_repetition(random: Random, module: Module, name: str, code: str, for_each: str, count: str) -> None:
    arguments = {"for_each": for_each} if for_each else {"count": count}
    if random.random() < 0.4:
        is_on = switch(random, module, name)
        arguments = {"for_each": f"{is_on} ? {for_each} : {{}}"} if for_each else {"count": f"{is_on} ? ({count}) : 0"}
    module.blocks.append(hcl.resource(name, arguments | {"input": veil(random, module, code)}))


def add_expression(random: Random, module: Module, name: str, code: str) -> None:
    code = veil(random, module, code)
    if random.random() < 0.45:
        count = f"{switch(random, module, name)} ? 1 : 0"
        module.blocks.append(hcl.resource(name, {"count": count, "input": code}))
        return
    if random.random() < 0.3:
        module.locals[f"{name}_result"] = code
        code = f"local.{name}_result"
    if random.random() < 0.3:
        module.blocks.append(module.output(name, code))
    else:
        module.blocks.append(hcl.resource(name, {random.choice(["input", "triggers_replace"]): code}))


def add_reader(random: Random, module: Module, name: str, subject: str) -> None:
    """Puts a value into the plan, so that a fix at its source has something to break."""
    code = shown_out_of_sight(random, module, name, veil(random, module, subject))
    place = random.choice(["resource", "resource", "resource", "output", "output", "unknown count", "precondition"])
    if place == "precondition":
        condition = f"length(jsonencode({subject})) % 2 == {random.choice([0, 1])}"
        check = hcl.block("precondition", {"condition": condition, "error_message": '"It does not hold."'})
        module.blocks.append(hcl.block(f'resource "terraform_data" "{name}"', {}, hcl.block("lifecycle", {}, check)))
    elif place == "output":
        module.blocks.append(module.output(name, code))
    elif place == "resource":
        module.blocks.append(hcl.resource(name, {"input": code}))
    else:
        module.blocks.append(hcl.resource(name, {"count": 'terraform.workspace == "prod" ? 2 : 1', "input": code}))


def shown_out_of_sight(random: Random, module: Module, name: str, code: str) -> str:
    """Now and then hides a value, but for a setting that the inputs with a slip do not have."""
    if code.startswith("<<") or random.random() >= 0.25:
        return code
    hidden, shown, test = random.choice(MODES)
    setting = Variable(f"{name}_mode", {"default": hcl.literal(hidden)}, [constant(hidden)], [constant(shown)])
    module.variables.append(setting)
    return f'var.{setting.name}{test} ? jsonencode({code}) : "hidden"'


def add_near_miss(random: Random, module: Module, name: str, subject: str) -> None:
    """A wrong name. These mostly fail for every input and so test nothing, which is why they are rare."""
    misspelt = subject[:-2] + subject[-1] + subject[-2]
    code = random.choice([misspelt, f"list({subject})", f"jsonencdoe({subject})", "each.value"])
    module.blocks.append(
        hcl.resource(f"{name}_extra", {"count": f"{switch(random, module, f'{name}_extra')} ? 1 : 0", "input": code})
    )


def veil(random: Random, module: Module, code: str) -> str:
    if code.startswith("<<") or random.random() >= module.veil_chance:
        return code
    return random.choice(VEILS).replace("SUBJECT", f"({code})" if " ? " in code else code)
