//! Writes the moves: as `moved` blocks, and as scripts of `state mv`.

use indexmap::IndexMap;

use super::evidence::Evidence;
use super::placement::{Keyed, KeysByPosition};
use super::positional::Positional;
use super::witness::{Source, Step};
use super::{Declined, ScriptDirectory};
use crate::edit::{Fix, Move, Route, Script};
use crate::eval::InstanceKey;
use crate::project::{Environment, Module, ModuleId, NewFile, Origin, Project};
use crate::refactor::declarations::declared_names;
use crate::refactor::moved::{self, Moved};
use crate::semantic::{Model, declarations_along};
use crate::source::quote;
use crate::syntax::Atom;
use crate::terraform::Symbol;

pub fn write(
    model: &Model<'_>,
    module: &Module,
    family: &[Positional<'_>],
    evidence: &Evidence<'_>,
    scripts: Option<&ScriptDirectory>,
    mut fix: Fix,
) -> Result<Fix, Declined> {
    let (project, placement) = (model.project, &evidence.placement);
    let stateful = || family.iter().filter(|member| moved::has_state(member.symbol));
    let mut by_block: IndexMap<(ModuleId, Symbol), Vec<Moved>> = IndexMap::new();
    for blocks in &placement.blocks {
        for member in stateful() {
            let place = match blocks.calls.first() {
                Some(step) => (step.caller, Symbol::Call(Atom::new(&step.call.name))),
                None => (module.id, *member.symbol),
            };
            by_block.entry(place).or_default().extend(moves(&blocks.calls, member, &blocks.keys));
        }
    }
    for ((home, symbol), moves) in &by_block {
        let home = project.module(*home);
        if home.id != module.id
            && let Some(why) = obstacle_in_caller(project, home, symbol, module.id, family)
        {
            return Err(why);
        }
        let block = home.block(symbol).ok_or_else(|| format!("{symbol} is declared more than once"))?;
        fix = moved::write(model, fix, home, block, moves);
    }
    for (one, directory) in placement.scripted.iter().filter_map(|one| Some((one, scripts?))) {
        let command = |Moved { from, to }| format!("move {} {}\n", shell_quoted(&from), shell_quoted(&to));
        let lines = stateful().flat_map(|member| moves(&one.calls, member, &one.keys)).map(command).collect();
        fix.scripts.push(Script { file: script_for(project, one.source, directory)?, lines });
    }
    Ok(fix.keeping_plan(promised(module, family, evidence)))
}

fn moves(calls: &[Step], member: &Positional<'_>, keys: &KeysByPosition) -> Vec<Moved> {
    let prefix: String = calls.iter().map(|step| format!("module.{}{}.", step.call.name, step.call.key)).collect();
    let address = |key: InstanceKey| format!("{prefix}{}{key}", member.symbol);
    keys.iter()
        .map(|(at, key)| Moved { from: address(member.old_key(*at)), to: address(InstanceKey::Key(key.clone())) })
        .collect()
}

fn obstacle_in_caller(
    project: &Project,
    caller: &Module,
    call: &Symbol,
    module: ModuleId,
    family: &[Positional<'_>],
) -> Option<Declined> {
    let folder = project.folder(caller.id).path.display();
    let places = declared_names(project, caller.id, call);
    if places.iter().any(|place| project.modules_configured_by(place.file).count() > 1) {
        return Some(format!(
            "{call} in {folder} needs `moved` blocks of its own, and its file is linked into several modules"
        ));
    }
    let sources =
        caller.other_blocks.iter().filter(|block| block.kind.name == "moved").filter_map(|it| it.body.value("from"));
    let mut parts = sources.flat_map(|from| declarations_along(project, caller.id, from));
    if let Some(part) =
        parts.find(|part| part.module == module && family.iter().any(|member| *member.symbol == part.symbol))
    {
        return Some(format!("an older `moved` block in {folder} starts from {}", part.symbol));
    }
    moved::impossible(project, caller)
}

/// The moves as the guard will meet them. It sees the lists that evaluation finds, and no state.
fn promised(module: &Module, family: &[Positional<'_>], evidence: &Evidence<'_>) -> Vec<Move> {
    let of = |home: ModuleId, calls: &[Step], environment: Option<usize>, keys: &KeysByPosition| {
        let calls: Vec<_> = calls.iter().map(|step| step.call.clone()).collect();
        let one = |member: &Positional<'_>| Move {
            module: home,
            from: *member.symbol,
            to: *member.symbol,
            keys: keys.iter().map(|(at, key)| (member.old_key(*at), InstanceKey::Key(key.clone()))).collect(),
            route: Route { from: calls.clone(), to: calls.clone(), environment },
        };
        family.iter().map(one).collect::<Vec<_>>()
    };
    let in_environment = |one: &Keyed<'_>| match one.source {
        Source::Environment(index, environment) => of(environment.root, &one.calls, Some(index), &one.keys),
        Source::Code | Source::State(..) => Vec::new(),
    };
    if let Some(evaluated) = &evidence.evaluated {
        return evaluated.iter().flat_map(in_environment).collect();
    }
    let placement = &evidence.placement;
    let home = |calls: &[Step]| calls.first().map_or(module.id, |step| step.caller);
    let written = placement.blocks.iter().flat_map(|blocks| of(home(&blocks.calls), &blocks.calls, None, &blocks.keys));
    written.chain(placement.scripted.iter().flat_map(in_environment)).collect()
}

fn script_for(project: &Project, source: Source<'_>, directory: &ScriptDirectory) -> Result<NewFile, Declined> {
    let (root, inputs) = match source {
        Source::Environment(_, environment) => (environment.root, environment.name.clone()),
        Source::State(root, state) => (root, state.path.to_string_lossy().into_owned()),
        Source::Code => return Err("the list belongs to no environment".into()),
    };
    let root = project.folder(root).path.to_string_lossy();
    let name = script_name(&root, &inputs);
    let is_rival = |other: &Environment| {
        let other_root = project.folder(other.root).path.to_string_lossy();
        (other_root != root || other.name != inputs) && script_name(&other_root, &other.name) == name
    };
    let (path, real_path) = (directory.path.join(&name), directory.real_path.join(&name));
    if matches!(source, Source::Environment(..)) && project.environments().iter().any(is_rival) {
        return Err(format!("two environments would share the script {}", path.display()));
    }
    if project.has_file(&real_path) {
        return Err(format!("{} is there already; remove it once it has been run", path.display()));
    }
    Ok(NewFile { path, real_path, text: preamble(project, source, &root, &inputs) })
}

/// What a script says of itself, and the `move` that its lines call.
fn preamble(project: &Project, source: Source<'_>, root: &str, inputs: &str) -> String {
    if let Source::Environment(_, Environment { origin: Origin::Unit(unit), .. }) = source {
        return format!(
            "#!/bin/sh\n\
             # Gives instances their new keys, in the state of a Terragrunt unit.\n\
             # Run it once in {}, before the next apply.\n\
             set -eu\n\n\
             move() {{\n  terragrunt state mv \"$1\" \"$2\"\n}}\n\n",
            quote(&project.units()[*unit].path.to_string_lossy()),
        );
    }
    let whose = match source {
        Source::State(..) => format!("that {} is a copy of", quote(inputs)),
        _ if inputs.is_empty() => "that is planned without a var file".to_owned(),
        _ => format!("that is planned with {}", quote(inputs)),
    };
    format!(
        "#!/bin/sh\n\
         # Gives instances their new keys, in the state {whose}.\n\
         # Run it once in {}, with that state's backend and workspace selected, before the next apply.\n\
         # For OpenTofu, set ENGINE=tofu.\n\
         set -eu\n\n\
         move() {{\n  \"${{ENGINE:-terraform}}\" state mv \"$1\" \"$2\"\n}}\n\n",
        quote(if root.is_empty() { "." } else { root }),
    )
}

/// `live-envs-prod.sh`, for the root `live` with `envs/prod.tfvars`.
fn script_name(root: &str, inputs: &str) -> String {
    let inputs =
        if inputs.is_empty() { "default".to_owned() } else { inputs.replace(".tfvars", "").replace(".json", "") };
    let words = [root, &inputs].into_iter().flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_'));
    format!("{}.sh", words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-"))
}

/// Within single quotes a POSIX shell takes every character as it is.
fn shell_quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
