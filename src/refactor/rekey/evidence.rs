//! Which key the instance at each position gets, from every list that a block is known to be planned with.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Declined;
use super::positional::{Form, Positional, as_lookup};
use crate::eval::{Context, Marked, Marks};
use crate::project::{Environment, Exposure, Inputs, Module, ModuleId, Project};
use crate::repair::keys::Key;
use crate::semantic::Model;
use crate::source::quote;
use crate::syntax::Expr;
use crate::terraform::Symbol;
use crate::value::{Name, Shape, Truth, Type, Value};

pub struct Keys {
    /// `None` where each element is its own key.
    pub key: Option<Key>,
    pub by_position: BTreeMap<usize, Name>,
    /// Whether every key is a string before it is converted.
    pub are_text: bool,
    /// Whether the elements have one type, so that a conditional passes them on unchanged.
    pub is_uniform: bool,
    /// Whether no input can change the keys.
    pub is_constant: bool,
}

/// One list that the blocks are planned with.
struct Witness<'a> {
    list: Value,
    /// Where some block has an instance.
    positions: Vec<usize>,
    environment: Option<&'a Environment>,
}

/// Whether what the block repeats over is a list, rather than a map, set or string.
pub fn is_over_list(model: &Model<'_>, module: &Module, block: &Positional<'_>) -> bool {
    let contexts = model.evaluation.contexts(module.id).iter();
    let mut shapes = contexts.map(|context| ask(model, context, block.list).value.shape());
    // The positions are all that the elements of a `range` have to them.
    block.list.args_of("range").is_none()
        && shapes
            .find(|shape| *shape != Shape::Unknown)
            .map_or_else(|| is_indexed(model, block), |shape| shape == Shape::Sequence)
}

fn is_indexed(model: &Model<'_>, block: &Positional<'_>) -> bool {
    let reads_element = |(list, at): (&Expr, &Expr)| at.bare().is_count_index() && model.same_code(list, block.list);
    block.block.body.any(|expr| as_lookup(expr).is_some_and(reads_element))
}

pub fn keys(model: &Model<'_>, module: &Module, family: &[Positional<'_>]) -> Result<Keys, Declined> {
    let contexts = model.evaluation.contexts(module.id);
    let is_secret = |context| family.iter().any(|member| is_secret(model, context, member));
    if contexts.iter().any(is_secret) {
        return Err("the keys would be sensitive, and an address shows its key".into());
    }
    if is_known_after_apply(model, module, family[0].list, &mut FxHashSet::default()) {
        return Err("the key of a new element would be unknown until it is applied".into());
    }
    let agreed =
        |witnesses: &[Witness<'_>]| agreed(model.project, witnesses, matches!(family[0].form, Form::Loop { .. }));
    let from = |contexts: &[Context]| {
        let witnesses = contexts.iter().filter_map(|context| witness(model, context, family).transpose());
        agreed(&witnesses.collect::<Result<Vec<_>, _>>()?)
    };
    let (open, concrete) = contexts.split_at(1);
    let seen = unseen_inputs(model, module.id, &mut FxHashSet::default()).map_or_else(|| from(concrete), Err);
    // What the open context knows holds for every input, seen or not.
    let keys = seen.or_else(|why| from(open).map_err(|_| why))?;
    let fixed = ask(model, &open[0], family[0].list).value;
    let is_constant = keys.by_position.iter().all(|(at, text)| {
        let element = fixed.elements().and_then(|elements| elements.get(*at));
        element.and_then(|element| text_of(keys.key.as_ref(), element)).as_ref() == Some(text)
    });
    Ok(Keys { is_constant, ..keys })
}

fn ask(model: &Model<'_>, context: &Context, expr: &Expr) -> Marked {
    model.evaluation.ask(&context.outcome, expr).0
}

fn is_secret(model: &Model<'_>, context: &Context, member: &Positional<'_>) -> bool {
    let conditions = member.gates().iter().map(|gate| gate.condition);
    conditions.chain([member.list]).any(|expr| ask(model, context, expr).marks.has(Marks::SECRET))
}

/// The evaluator reads the `output` of a `terraform_data` as its `input`, which a plan cannot.
fn is_known_after_apply(model: &Model<'_>, module: &Module, expr: &Expr, seen: &mut FxHashSet<Name>) -> bool {
    let is_resource =
        |base| model.trace(base).places.iter().any(|place| matches!(place.symbol, Symbol::Resource { .. }));
    let mut found = false;
    expr.walk(&mut |part| {
        found |= match Symbol::named_by(part) {
            Some(Symbol::Local(name)) => {
                seen.insert(name.clone())
                    && module.local(&name).is_some_and(|local| is_known_after_apply(model, module, &local.value, seen))
            }
            _ => part.as_member().is_some_and(|member| member.name == "output" && is_resource(member.base)),
        };
    });
    found
}

/// Why some plan gives the module inputs that no context shows.
fn unseen_inputs(model: &Model<'_>, module: ModuleId, seen: &mut FxHashSet<ModuleId>) -> Option<Declined> {
    let project = model.project;
    let folder = project.folder(module);
    let mut var_files = folder.var_files.iter().map(|member| project.document(member.file));
    if let Some(unparsed) = var_files.find(|document| document.error.is_some()) {
        return Some(format!("{} does not parse, and may give another list", unparsed.source.path.display()));
    }
    if project.exposure(module) == Exposure::Published {
        return Some(format!(
            "{} has callers out of sight, for which its examples and tests do not stand",
            folder.path.display()
        ));
    }
    if project.calling_modules(module).is_empty() && !folder.is_selected {
        return Some(format!("{} calls the module, and lies outside the given paths", folder.path.display()));
    }
    project.calling_modules(module).iter().find_map(|&caller| {
        let planned = model.evaluation.contexts(caller).iter();
        let planned = planned
            .filter(|context| environment(project, context).is_some_and(|one| one.inputs != Inputs::Hypothetical));
        let mut requests = planned.flat_map(|context| &context.outcome.children).map(|child| &child.outcome.request);
        if requests.any(|request| request.module == module && request.concrete.is_none()) {
            return Some(format!("the instances of a call in {} are unknown", project.folder(caller).path.display()));
        }
        if seen.insert(caller) { unseen_inputs(model, caller, seen) } else { None }
    })
}

fn environment<'a>(project: &'a Project, context: &Context) -> Option<&'a Environment> {
    project.environments().get(context.environment?)
}

/// `None` where the context has no instances, and so no state to move.
fn witness<'a>(
    model: &Model<'a>,
    context: &Context,
    family: &[Positional<'_>],
) -> Result<Option<Witness<'a>>, Declined> {
    let environment = environment(model.project, context);
    // A root may be planned without any of its var files, if they leave nothing required unset.
    let is_hypothetical = environment.is_some_and(|one| one.inputs == Inputs::Hypothetical);
    if environment.is_some_and(|one| is_hypothetical && lacks_required(model.project, one)) {
        return Ok(None);
    }
    let is_sure = |answer: &Marked| is_hypothetical || !answer.marks.has(Marks::ASSUMED);
    let positions_of = |member: &Positional<'_>| -> Option<Vec<usize>> {
        let answer = Some(ask(model, context, &member.argument.value)).filter(is_sure)?;
        match member.form {
            Form::Count(_) => Some((0..answer.value.as_number()? as usize).collect()),
            Form::Loop { .. } => answer.value.entries()?.iter().map(|(key, _)| key.parse().ok()).collect(),
        }
    };
    let positions = family.iter().map(positions_of).collect::<Option<Vec<_>>>().map(|each| each.concat());
    if positions.as_ref().is_some_and(Vec::is_empty) {
        return Ok(None);
    }
    let list = ask(model, context, family[0].list);
    match list.value.elements() {
        Some(_) if !is_sure(&list) => {
            Err("the list rests on a default, and the real plan takes inputs that tfmod cannot see".into())
        }
        Some(elements) => {
            let positions = positions.unwrap_or_else(|| (0..elements.len()).collect());
            Ok(Some(Witness { list: list.value, positions, environment }))
        }
        None if is_hypothetical => Ok(None),
        None => Err(format!("the list is unknown{}", place(model.project, environment))),
    }
}

fn lacks_required(project: &Project, environment: &Environment) -> bool {
    let is_set =
        |name: &str| environment.var_files.iter().any(|file| project.document(*file).body.attribute(name).is_some());
    project
        .module(environment.root)
        .variables()
        .any(|(name, block)| block.body.value("default").is_none() && !is_set(name))
}

fn place(project: &Project, environment: Option<&Environment>) -> String {
    match environment {
        Some(environment) if !environment.name.is_empty() => format!(" with {}", environment.name),
        Some(environment) if environment.inputs == Inputs::Hypothetical => " without a var file".into(),
        Some(environment) if project.environments().len() > 1 => {
            format!(" from {}", project.folder(environment.root).path.display())
        }
        _ => String::new(),
    }
}

/// The keys, if one set of `moved` blocks is right for every list.
fn agreed(project: &Project, witnesses: &[Witness<'_>], is_loop: bool) -> Result<Keys, Declined> {
    let is_real = |witness: &&Witness<'_>| witness.environment.is_none_or(|one| one.inputs != Inputs::Hypothetical);
    if witnesses.iter().filter(is_real).all(|witness| witness.positions.is_empty()) {
        return Err("no known input gives it an instance, so there is nothing to write `moved` blocks from".into());
    }
    let lists: Vec<&[Value]> = witnesses.iter().filter_map(|witness| witness.list.elements()).collect();
    let key = choose_key(witnesses)?;
    let mut keys: BTreeMap<usize, (Name, &Witness<'_>)> = BTreeMap::new();
    let mut positions: FxHashMap<Name, usize> = FxHashMap::default();
    for (witness, list) in witnesses.iter().zip(&lists) {
        for &at in &witness.positions {
            let text = list.get(at).and_then(|element| text_of(key.as_ref(), element)).ok_or("a key is unknown")?;
            let (other, other_witness) = keys.entry(at).or_insert((text.clone(), witness));
            if *other != text {
                let (here, there) = (place(project, witness.environment), place(project, other_witness.environment));
                let (here, there) =
                    if here == there { (" in another".into(), " in one call".into()) } else { (here, there) };
                return Err(format!(
                    "index {at} is {}{there} and {}{here}; `moved` blocks for one list would destroy resources under the other",
                    quote(other),
                    quote(&text),
                ));
            }
            if *positions.entry(text.clone()).or_insert(at) != at {
                return Err(format!("{} is not at the same index in every environment or call", quote(&text)));
            }
        }
    }
    // One move would then start where another ends, and the engine would follow both.
    if is_loop && keys.keys().any(|at| positions.contains_key(at.to_string().as_str())) {
        return Err("a new key is also one of the old indexes".into());
    }
    Ok(Keys {
        by_position: keys.into_iter().map(|(at, (text, _))| (at, text)).collect(),
        are_text: lists.iter().copied().flatten().all(|element| is_text(key.as_ref(), element)),
        is_uniform: lists.iter().all(|list| list.windows(2).all(|pair| pair[0].ty().same(&pair[1].ty()) == Truth::Yes)),
        is_constant: false,
        key,
    })
}

fn choose_key(witnesses: &[Witness<'_>]) -> Result<Option<Key>, Declined> {
    let lists: Vec<&Value> = witnesses.iter().map(|witness| &witness.list).collect();
    if lists.iter().flat_map(|list| list.members()).any(|element| element.shape() == Shape::Mapping) {
        let key = Key::choose(&lists, &Type::Unknown).ok_or("no known attributes tell the elements apart")?;
        return Ok(Some(key));
    }
    for list in lists {
        let mut seen = FxHashSet::default();
        for element in list.members() {
            let text = element.to_text().ok_or("an element is unknown, or is nothing that a key can be made of")?;
            if let Some(repeated) = seen.replace(text) {
                return Err(format!("the list holds {} more than once, and keys must differ", quote(&repeated)));
            }
        }
    }
    Ok(None)
}

fn text_of(key: Option<&Key>, element: &Value) -> Option<Name> {
    key.map_or_else(|| element.to_text(), |key| key.text_of(element))
}

fn is_text(key: Option<&Key>, element: &Value) -> bool {
    match key.map(|key| &key.attributes[..]) {
        None => element.as_str().is_some(),
        Some([only]) => element.get(only).and_then(Value::as_str).is_some(),
        Some(_) => true,
    }
}
