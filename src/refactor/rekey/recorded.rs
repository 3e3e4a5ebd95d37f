//! Works a list out from a state: an argument that is made of the element shows which element an instance had.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::Declined;
use super::positional::{Form, Positional, as_lookup};
use super::state::{Recorded, State};
use super::witness::{Source, Step, Witness};
use crate::edit::CallInstance;
use crate::eval::{InstanceKey, Marks};
use crate::project::{ModuleId, Project};
use crate::refactor::moved::has_state;
use crate::refactor::sources::sources;
use crate::semantic::Model;
use crate::syntax::{Atom, Attribute, Expr, ExprKind, Part};
use crate::terraform::{ArgumentKind, BlockKind, Mode, Symbol};
use crate::value::{Name, Value};

/// An argument that holds the element, or one attribute of it, between two known texts.
struct Clue<'a> {
    symbol: &'a Symbol,
    argument: &'a str,
    piece: Piece<'a>,
    before: String,
    after: String,
}

/// How much of an element an argument holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Piece<'a> {
    Whole,
    Attribute(&'a str),
}

/// The text that the clues give each piece of one element. `None` where they disagree.
type Element<'a> = BTreeMap<Piece<'a>, Option<String>>;

/// A recorded resource as one module has it: itself, or the call that leads to it.
struct Holder<'a> {
    /// From the root to the instance of that module.
    calls: Vec<Step>,
    symbol: Symbol,
    key: &'a InstanceKey,
}

pub fn witnesses<'a>(
    model: &Model<'_>,
    module: ModuleId,
    family: &[Positional<'_>],
    root: ModuleId,
    state: &'a State,
) -> Result<Vec<Witness<'a>>, Declined> {
    let (project, path) = (model.project, state.path.display());
    if let Some(why) = unfit_source(project, module, family[0].list) {
        return Err(why);
    }
    let is_declared = |one: &Recorded| {
        let first = one.calls.first().map_or_else(|| one.symbol, |call| Symbol::Call(Atom::new(&call.name)));
        project.module(root).declarations.contains_key(&first)
    };
    if !state.instances.iter().any(is_declared) {
        return Err(format!("{path} holds nothing that the root in {} declares", project.folder(root).path.display()));
    }
    let clues: Vec<Clue<'_>> = family.iter().flat_map(|member| clues(model, module, member)).collect();
    let mut lists: IndexMap<Vec<Step>, BTreeMap<usize, Element<'_>>> = IndexMap::new();
    for one in &state.instances {
        let Some(Holder { calls, symbol, key }) = seen_from(project, root, module, one) else { continue };
        let Some(member) = family.iter().find(|member| *member.symbol == symbol && has_state(&symbol)) else {
            continue;
        };
        let Some(position) = position(member, key).filter(|position| *position < state.instances.len()) else {
            return Err(format!("the instances of {symbol} in {path} are not those of a list"));
        };
        let element = lists.entry(calls).or_default().entry(position).or_default();
        for clue in clues.iter().filter(|clue| *clue.symbol == symbol && one.symbol == symbol) {
            let text = one.text(clue.argument);
            let text = text.as_deref().and_then(|text| text.strip_prefix(&clue.before)?.strip_suffix(&clue.after));
            let known = element.entry(clue.piece).or_insert(text.map(str::to_owned));
            known.take_if(|known| Some(known.as_str()) != text);
        }
    }
    let witness = |(calls, elements): (Vec<Step>, BTreeMap<usize, Element<'_>>)| {
        let hidden = || format!("no argument of {} in {path} shows an instance's element", family[0].symbol);
        let count = elements.keys().last().map_or(0, |last| last + 1);
        let list =
            (0..count).map(|at| elements.get(&at).and_then(value_of)).collect::<Option<Vec<_>>>().ok_or_else(hidden)?;
        Ok(Witness {
            list: Value::tuple(list),
            positions: (0..count).collect(),
            source: Source::State(root, state),
            calls,
        })
    };
    lists.into_iter().map(witness).collect()
}

/// The state knows what a resource made, and `for_each` needs to know it beforehand.
fn unfit_source(project: &Project, module: ModuleId, list: &Expr) -> Option<Declined> {
    sources(project, module, list).into_iter().find_map(|(home, symbol)| {
        let has_schema =
            || project.module(home).block(&symbol).and_then(|it| project.module(home).schema_of(it)).is_some();
        match &symbol {
            Symbol::Resource { mode: Mode::Data, .. } if has_schema() => None,
            Symbol::Resource { mode: Mode::Data, .. } => {
                Some(format!("the list reads {symbol}, which may be sensitive"))
            }
            Symbol::Resource { .. } | Symbol::Call(_) => {
                Some(format!("the list reads {symbol}, so the key of a new element may be unknown until it is applied"))
            }
            _ => None,
        }
    })
}

fn seen_from<'r>(project: &Project, root: ModuleId, module: ModuleId, one: &'r Recorded) -> Option<Holder<'r>> {
    let (mut caller, mut steps) = (root, Vec::new());
    for call @ CallInstance { name, key } in &one.calls {
        if caller == module {
            return Some(Holder { calls: steps, symbol: Symbol::Call(name.into()), key });
        }
        steps.push(Step { caller, call: call.clone() });
        caller = project.callee_named(caller, &Symbol::Call(name.into()))?.id;
    }
    if caller == module { Some(Holder { calls: steps, symbol: one.symbol, key: &one.key }) } else { None }
}

fn position(member: &Positional<'_>, key: &InstanceKey) -> Option<usize> {
    match (&member.form, key) {
        (Form::Count(_), InstanceKey::Index(index)) => Some(*index),
        (Form::Loop { .. }, InstanceKey::Key(key)) => key.parse().ok(),
        _ => None,
    }
}

fn value_of(element: &Element<'_>) -> Option<Value> {
    if let Some(own) = element.get(&Piece::Whole) {
        return own.as_deref().map(Value::string);
    }
    let mut entries = Vec::new();
    for (piece, text) in element {
        if let (Piece::Attribute(name), Some(text)) = (piece, text) {
            entries.push((Name::from(*name), Value::string(text.as_str())));
        }
    }
    if entries.is_empty() { None } else { Some(Value::object(entries)) }
}

fn clues<'a>(model: &Model<'_>, module: ModuleId, member: &Positional<'a>) -> Vec<Clue<'a>> {
    // With `ignore_changes`, the state may hold anything.
    let is_ignored = |name: &str| {
        member.block.lifecycle("ignore_changes").is_some_and(|ignored| {
            ignored.as_tuple().is_none() || ignored.any(|part| part.as_name().or(part.as_str()) == Some(name))
        })
    };
    let arguments = member.block.body.attributes.iter().filter(|argument| {
        BlockKind::Resource.argument(&argument.key.name) == ArgumentKind::Value && !is_ignored(&argument.key.name)
    });
    arguments.filter_map(|argument| clue(model, module, member, argument)).collect()
}

fn clue<'a>(model: &Model<'_>, module: ModuleId, member: &Positional<'a>, argument: &'a Attribute) -> Option<Clue<'a>> {
    let between = |piece, before: &[Part], after: &[Part]| {
        let (before, after) = (known_text(model, module, before)?, known_text(model, module, after)?);
        Some(Clue { symbol: member.symbol, argument: &argument.key.name, piece, before, after })
    };
    let value = argument.value.bare();
    let ExprKind::Template(parts) = &value.kind else {
        return between(piece_of_element(model, member, value)?, &[], &[]);
    };
    parts.iter().enumerate().find_map(|(at, part)| {
        let Part::Interpolation(inner, _) = part else { return None };
        between(piece_of_element(model, member, inner.bare())?, &parts[..at], &parts[at + 1..])
    })
}

fn piece_of_element<'e>(model: &Model<'_>, member: &Positional<'_>, expr: &'e Expr) -> Option<Piece<'e>> {
    let is_element = |expr: &Expr| match member.form {
        Form::Count(_) => {
            as_lookup(expr).is_some_and(|(list, at)| at.bare().is_count_index() && model.same_code(list, member.list))
        }
        Form::Loop { .. } => expr.is_each_value() && member.has_element_as_value(),
    };
    if is_element(expr) {
        return Some(Piece::Whole);
    }
    expr.as_member()
        .filter(|read| read.default.is_none() && is_element(read.base))
        .map(|read| Piece::Attribute(read.name))
}

/// The text of some parts of a template, if it is the same in every plan.
fn known_text(model: &Model<'_>, module: ModuleId, parts: &[Part]) -> Option<String> {
    let text = |part: &Part| match part {
        Part::Text(text) => Some(text.to_string()),
        Part::Interpolation(expr, _) => {
            let mut texts = model.evaluation.planned_contexts(module).map(|context| {
                let answer = model.evaluation.ask(&context.outcome, expr).0;
                answer.value.to_text().filter(|_| !answer.marks.has(Marks::ASSUMED))
            });
            let first = texts.next()??;
            if texts.all(|other| other.as_ref() == Some(&first)) { Some(first.to_string()) } else { None }
        }
        Part::If(..) | Part::For(..) => None,
    };
    parts.iter().map(text).collect()
}
