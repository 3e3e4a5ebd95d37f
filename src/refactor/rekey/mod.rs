//! Gives keys of their own to instances that are told apart by their position in a list.

mod evidence;
mod history;
mod own_position;
mod placement;
mod positional;
mod readers;
mod recorded;
mod spelling;
mod state;
mod witness;

use std::path::PathBuf;
use std::sync::Arc;

pub use positional::{Form, MAX_HOPS, Positional, as_lookup, through_gates};
pub use state::State;

use super::declarations::{blind_spot, declared_names};
use super::moved;
use crate::edit::{Edit, Fix};
use crate::project::Module;
use crate::repair::keys::Key;
use crate::rule::Finding;
use crate::semantic::{Model, ReferenceKind};
use crate::syntax::{Block, ExprKind};
use crate::terraform::Symbol;
use spelling::Spelling;

const UNSEEN_INPUTS: &str = "the `moved` blocks fit the lists that tfmod can see; if `-var`, the environment or a \
    caller elsewhere gives another, read the plan before you apply it";

/// Recognises one form of repetition.
pub type Recogniser = for<'a> fn(&Model<'a>, &'a Module, &'a Symbol, &'a Block) -> Option<Positional<'a>>;

/// Why there is no fix.
type Declined = String;

/// What the user adds to what the code shows.
#[derive(Clone, Default)]
pub struct KeyOptions {
    pub states: Vec<Arc<State>>,
    /// Where scripts go, for moves that no `moved` block can make.
    pub scripts: Option<ScriptDirectory>,
    /// The key to use, in place of the one that the elements suggest.
    pub key: Option<Key>,
}

#[derive(Clone)]
pub struct ScriptDirectory {
    /// As shown to the user.
    pub path: PathBuf,
    pub real_path: PathBuf,
}

/// One finding for each family of blocks that must change together.
pub fn findings(model: &Model<'_>, module: &Module, recognise: Recogniser, options: &KeyOptions) -> Vec<Finding> {
    let module = model.project.module(module.id);
    families(model, module, recognise).iter().filter_map(|family| finding(model, module, family, options)).collect()
}

/// Groups the blocks over one list that refer to one another or share a loop, each group in the order written.
pub fn families<'a>(model: &Model<'a>, module: &'a Module, recognise: Recogniser) -> Vec<Vec<Positional<'a>>> {
    let repeated = module.blocks().filter(|(symbol, _)| symbol.has_instances());
    let blocks = repeated.filter_map(|(symbol, block)| recognise(model, module, symbol, block));
    let blocks = blocks.filter(|block| evidence::is_over_list(model, module, block));
    let reads = |reader: &Positional<'_>, read: &Positional<'_>| {
        reader.leader.as_ref() == Some(read.symbol)
            || model
                .references(module.id, read.symbol)
                .iter()
                .any(|reference| reader.block.span.contains(reference.span))
    };
    let are_kin = |a: &Positional<'_>, b: &Positional<'_>| {
        (matches!(a.form, Form::Loop { .. }) && a.list.span == b.list.span)
            || (model.same_code(a.list, b.list) && (reads(a, b) || reads(b, a)))
    };
    let mut families: Vec<Vec<Positional<'a>>> = Vec::new();
    for block in blocks {
        let kin = families.extract_if(.., |family| family.iter().any(|member| are_kin(member, &block)));
        let mut family: Vec<_> = kin.flatten().collect();
        family.push(block);
        family.sort_by_key(|member| member.block.span);
        families.push(family);
    }
    families
}

fn finding<'a>(
    model: &Model<'a>,
    module: &'a Module,
    family: &[Positional<'a>],
    options: &KeyOptions,
) -> Option<Finding> {
    let first =
        family.iter().filter(|member| moved::has_state(member.symbol)).min_by_key(|member| member.leader.is_some())?;
    let message = format!("the instances of {} are tied to their positions in a list", first.symbol);
    let mut finding =
        Finding::new(first.argument.span(), message).label("removing an element shifts all that follow it");
    for member in family {
        finding = finding.related(member.argument.span(), format!("{} follows the same positions", member.symbol));
    }
    Some(match fix(model, module, family, options) {
        Ok(fix) => finding.fix(fix).note(moved::version_note(model.project, module)),
        Err(why) => finding.note(format!("not rewritten: {why}")),
    })
}

pub fn fix<'a>(
    model: &Model<'a>,
    module: &'a Module,
    family: &[Positional<'a>],
    options: &KeyOptions,
) -> Result<Fix, Declined> {
    if let Some(why) = family.iter().find_map(|member| obstacle(model, module, member)) {
        return Err(why);
    }
    let evidence = evidence::gather(model, module, family, options)?;
    let spelling = Spelling { model, list: family[0].list, keys: &evidence.keys };
    let mut edits = Vec::new();
    for member in family {
        edits.extend(spelling.repetition(module, member, family));
        edits.extend(own_position::edits(&spelling, member, family)?);
    }
    // Blocks that share a local each ask for the same edits to it.
    edits.sort_by_key(|edit| edit.span);
    edits.dedup();
    let replaced: Vec<_> = edits.iter().map(|edit| edit.span).collect();
    for member in family {
        for site in model.mentions(module.id, member.symbol) {
            if !replaced.iter().any(|span| span.contains(site.expr.span)) {
                edits.extend(readers::edits(&spelling, member, family, &site)?);
            }
        }
    }
    if let Some(why) = edits.iter().find_map(|edit| unwritable(model, edit)) {
        return Err(why);
    }
    let state = if evidence.placement.scripted.is_empty() {
        "move their state"
    } else {
        "write scripts that must be run before the next apply"
    };
    let fix = Fix::evident(format!("Key the instances by {}, and {state}", spelling.description()), edits);
    history::write(model, module, family, &evidence, options.scripts.as_ref(), fix.unsafe_because(UNSEEN_INPUTS))
}

fn obstacle(model: &Model<'_>, module: &Module, member: &Positional<'_>) -> Option<Declined> {
    let symbol = member.symbol;
    if declared_names(model.project, module.id, symbol).len() > 1 {
        return Some(format!("{symbol} is declared in more than one file"));
    }
    if moved::sources(model, module, symbol)
        .iter()
        .any(|from| from.any(|step| matches!(step.kind, ExprKind::Index(..))))
    {
        return Some(format!("an older `moved` block starts from an instance of {symbol}"));
    }
    let quoted = model.references_of_kind(module.id, symbol, &[ReferenceKind::Quoted]);
    if quoted.iter().any(|entry| entry.as_str().is_some_and(|address| address.contains('['))) {
        return Some(format!("a quoted `depends_on` names an instance of {symbol}"));
    }
    moved::impossible(model.project, module).or_else(|| blind_spot(model.project, module, symbol.name()))
}

fn unwritable(model: &Model<'_>, edit: &Edit) -> Option<Declined> {
    let source = &model.project.document(edit.span.file).source;
    let why = if source.is_json() {
        "is JSON, in which tfmod writes no expressions"
    } else if model.project.modules_configured_by(edit.span.file).count() > 1 {
        "is linked into several modules"
    } else {
        return None;
    };
    Some(format!("{} {why}", source.path.display()))
}
