//! A refactor that is asked for by name, and runs as a rule that lives for one run.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::declarations::blind_spot;
use crate::project::{Module, Project};
use crate::rule::{Docs, Finding, Rule};
use crate::semantic::Model;
use crate::source::spelling::nearest;
use crate::source::{Error, Span};
use crate::syntax::parse_expr;
use crate::terraform::Symbol;

pub trait Request: Send + Sync {
    fn docs(&self) -> &'static Docs;

    /// What is asked for, as an imperative: "rename var.size".
    fn action(&self) -> String;

    /// A finding whose one fix is the whole change. Once that is made, the request must be refused.
    fn finding(&self, model: &Model<'_>, module: &Module) -> Result<Finding, Refusal>;

    /// The directory of a module whose callers have to follow, for a request to the module in `directory`.
    fn changed_interface(&self, directory: &Path) -> Option<PathBuf>;

    fn refused(&self, why: &dyn Display) -> Error {
        Error::new(format!("cannot {}: {why}", self.action()))
    }
}

/// Why a request cannot be met.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub(super) String);

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::new(refusal.0)
    }
}

impl Refusal {
    pub(super) fn at(project: &Project, span: Span, why: impl Display) -> Self {
        let source = &project.document(span.file).source;
        Self(format!("{}:{}: {why}", source.path.display(), source.position(span.start).line))
    }
}

/// The rule that meets a request in the module at `directory`, a path with links resolved.
pub fn rule(request: Arc<dyn Request>, directory: PathBuf) -> Rule {
    let docs = request.docs();
    let check = move |model: &Model<'_>, module: &Module| {
        if model.project.folder(module.id).real_path != directory {
            return Vec::new();
        }
        request.finding(model, module).into_iter().collect()
    };
    super::rule(docs, check)
}

/// A request is in no catalogue of rules, and so has no longer texts.
pub(super) const fn docs(name: &'static str, summary: &'static str) -> Docs {
    Docs { name, summary, explanation: "", caveat: "", before: "", after: "" }
}

/// The declaration that an address on the command line names.
pub(super) fn address(text: &str) -> Option<Symbol> {
    match Symbol::named_by(&parse_expr(text).ok()?)? {
        Symbol::Resource { kind, name, .. } if text.starts_with("output.") && kind == "output" => {
            Some(Symbol::Output(name))
        }
        symbol => Some(symbol),
    }
}

pub(super) fn undeclared(project: &Project, module: &Module, symbol: &Symbol) -> Refusal {
    let (wanted, folder) = (symbol.to_string(), project.folder(module.id).path.display());
    let declared: Vec<String> = module.declarations.keys().map(Symbol::to_string).collect();
    let elsewhere = project.modules().iter().find(|other| other.declarations.contains_key(symbol));
    let hint = match (elsewhere, nearest(&wanted, declared.iter().map(String::as_str))) {
        (Some(other), _) => format!("; the one in {} does", project.folder(other.id).path.display()),
        (None, Some(near)) => format!("; did you mean {near}?"),
        (None, None) => String::new(),
    };
    Refusal(format!("the module in {folder} does not declare {wanted}{hint}"))
}

/// Refuses if a file that cannot be read may hold a reference to `name`.
pub(super) fn references_are_in_sight(project: &Project, module: &Module, name: &str) -> Result<(), Refusal> {
    blind_spot(project, module, name).map_or(Ok(()), |why| Err(Refusal(why)))
}

/// A caller with a file that cannot be read may call the module there, or read its outputs.
pub(super) fn callers_are_readable(project: &Project, module: &Module) -> Result<(), Refusal> {
    let name = project.folder(module.id).real_path.file_name().unwrap_or_default().to_string_lossy();
    let callers = project.calling_modules(module.id).iter().map(|caller| project.module(*caller));
    callers.chain([module]).try_for_each(|caller| references_are_in_sight(project, caller, &format!("/{name}")))
}

/// Refuses a place where tfmod would have to write an expression into JSON.
pub(super) fn in_native_syntax(project: &Project, span: Span) -> Result<(), Refusal> {
    if project.is_json(span.file) {
        return Err(Refusal::at(project, span, "this would have to change, and tfmod writes no expressions in JSON"));
    }
    Ok(())
}
