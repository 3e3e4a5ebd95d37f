//! `depends_on`, which cannot name anything in another module.
//!
//! What waits for something in the child waits for the call instead. What the child's blocks wait for outside,
//! the call waits for.

use super::assembly::Changes;
use super::boundary::Boundary;
use super::cargo::Cargo;
use crate::edit::Edit;
use crate::project::{Module, Project};
use crate::refactor::request::{Refusal, in_native_syntax};
use crate::semantic::Model;
use crate::syntax::{Block, Expr, parse_expr};
use crate::terraform::{Mode, Symbol};

const DEPENDS_ON: &str = "depends_on";
/// How many calls a data source is looked for through. A module may call itself.
const MAX_DEPTH: usize = 16;

/// The orderings that the move adds, between the call and what will stand in the parent.
#[derive(Default)]
pub struct Waits {
    /// These wait for the whole child.
    pub waiting: Vec<Symbol>,
    /// The whole child waits for these.
    pub awaited: Vec<Symbol>,
}

pub fn carry(
    model: &Model<'_>,
    boundary: &Boundary<'_>,
    cargo: &Cargo<'_>,
    changes: &mut Changes,
) -> Result<Waits, Refusal> {
    let (project, call) = (model.project, boundary.call_symbol());
    let mut waits = Waits::default();
    for (symbol, block) in boundary.origin.blocks() {
        let will_be_inside = cargo.has(symbol) == boundary.is_inward();
        let mut list = Vec::new();
        for entry in entries(block) {
            let awaited = named_by(entry)?;
            if cargo.has(&awaited) == cargo.has(symbol) {
                list.push(model.text(entry.span).to_owned());
            } else if boundary.is_inward() && (awaited == call || *symbol == call) {
                let why = format!("{symbol} waits for {awaited}, and no `depends_on` could say so within {call}");
                return Err(Refusal::at(project, entry.span, why));
            } else if will_be_inside {
                if let Some(data) = newly_deferred(model, boundary, cargo, &awaited) {
                    let why = format!(
                        "{call} would have to wait for {awaited}, which would put off reading {data} until apply"
                    );
                    return Err(Refusal::at(project, entry.span, why));
                }
                add(&mut changes.depends_on, awaited.to_string());
                waits.awaited.push(awaited);
            } else {
                add(&mut list, call.to_string());
                waits.waiting.push(*symbol);
            }
        }
        if let Some(call) = boundary.call().filter(|_| cargo.has(symbol) && !boundary.is_inward()) {
            entries(call).iter().for_each(|entry| add(&mut list, model.text(entry.span).to_owned()));
        }
        changes.edits.extend(set(model, block, &list)?);
    }
    if !boundary.is_inward() {
        for (_, block) in boundary.parent.blocks().filter(|(_, block)| waits_for(block, &call)) {
            let added: Vec<String> = cargo.blocks.iter().map(|one| one.symbol.to_string()).collect();
            changes.edits.extend(extend(model, block, &added)?);
        }
    }
    Ok(waits)
}

/// Makes a block wait for these too.
pub fn extend(model: &Model<'_>, block: &Block, added: &[String]) -> Result<Vec<Edit>, Refusal> {
    let mut list: Vec<String> = entries(block).iter().map(|entry| model.text(entry.span).to_owned()).collect();
    added.iter().for_each(|entry| add(&mut list, entry.clone()));
    set(model, block, &list)
}

fn waits_for(block: &Block, awaited: &Symbol) -> bool {
    entries(block).iter().any(|entry| named_by(entry).is_ok_and(|named| named == *awaited))
}

fn entries(block: &Block) -> &[Expr] {
    block.body.value(DEPENDS_ON).and_then(Expr::as_tuple).unwrap_or_default()
}

fn named_by(entry: &Expr) -> Result<Symbol, Refusal> {
    let quoted = entry.as_str().and_then(|text| parse_expr(text).ok());
    let mut steps = std::iter::successors(Some(quoted.as_ref().unwrap_or(entry).bare()), |step| step.base());
    steps.find_map(Symbol::named_by).ok_or_else(|| Refusal("an entry of a `depends_on` names no declaration".into()))
}

fn add(list: &mut Vec<String>, entry: String) {
    if !list.contains(&entry) {
        list.push(entry);
    }
}

fn set(model: &Model<'_>, block: &Block, list: &[String]) -> Result<Vec<Edit>, Refusal> {
    if entries(block).iter().map(|entry| model.text(entry.span)).eq(list) {
        return Ok(Vec::new());
    }
    in_native_syntax(model.project, block.span)?;
    let one_line = format!("[{}]", list.join(", "));
    let Some(argument) = block.body.attribute(DEPENDS_ON) else {
        return Ok(model.edit().append(block, &format!("\n{DEPENDS_ON} = {one_line}")));
    };
    if list.is_empty() {
        return Ok(vec![model.edit().remove(argument.span())]);
    }
    let value = &argument.value;
    let is_broken = model.text(value.span).contains('\n') || !model.edit().fits(value, &one_line);
    Ok(vec![Edit::replace(value.span, if is_broken { format!("[\n{},\n]", list.join(",\n")) } else { one_line })])
}

/// A data source in the child that does not wait for `awaited` today. What reads it would be replaced for nothing
/// whenever `awaited` changes.
fn newly_deferred(model: &Model<'_>, boundary: &Boundary<'_>, cargo: &Cargo<'_>, awaited: &Symbol) -> Option<Symbol> {
    let waits = |block: &Block| waits_for(block, awaited);
    if matches!(awaited, Symbol::Resource { mode: Mode::Data, .. }) || boundary.call().is_some_and(waits) {
        return None;
    }
    let moving =
        cargo.blocks.iter().filter(|_| boundary.is_inward()).map(|one| (boundary.origin, &one.symbol, one.block));
    let staying = boundary
        .child()
        .into_iter()
        .flat_map(|child| child.blocks().map(move |(symbol, block)| (child, symbol, block)));
    let mut inside = moving.chain(staying.filter(|(_, symbol, _)| !cargo.has(symbol)));
    let found = inside.find(|(home, symbol, block)| !waits(block) && reads_data(model.project, home, symbol, 0));
    found.map(|(_, symbol, _)| *symbol)
}

/// A module that is out of sight may read any.
fn reads_data(project: &Project, home: &Module, symbol: &Symbol, depth: usize) -> bool {
    match (symbol, project.callee_named(home.id, symbol)) {
        (Symbol::Call(_), Some(callee)) if depth < project.modules().len().min(MAX_DEPTH) => {
            callee.declarations.keys().any(|inner| reads_data(project, callee, inner, depth + 1))
        }
        (Symbol::Call(_) | Symbol::Resource { mode: Mode::Data, .. }, _) => true,
        _ => false,
    }
}
