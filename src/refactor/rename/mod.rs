//! Gives one declaration another name, as a rule that lives for one run.

mod history;
mod output;
mod variable;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::declarations::{blind_spot, declared_names};
use super::moved;
use super::moved::Moved;
use crate::edit::{Edit, Fix, Move};
use crate::project::{Access, Module, Project, without_dots};
use crate::rule::{Check, Docs, Finding, Group, Rule};
use crate::semantic::{Model, ReferenceKind};
use crate::source::Span;
use crate::source::spelling::nearest;
use crate::syntax::{Expr, ExprKind, Part, is_identifier, parse_expr};
use crate::terraform::{Symbol, is_reserved_for_variables, local_source};

const DOCS: Docs = Docs {
    name: "rename",
    summary: "A declaration is to have another name",
    explanation: "",
    caveat: "",
    before: "",
    after: "",
};

/// A declaration's address, and the address that it is to have.
#[derive(Clone, Debug)]
pub struct Rename {
    pub from: Symbol,
    pub to: Symbol,
}

/// Why a rename cannot be made.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(String);

impl Rename {
    /// `new` is an address of the same kind as `old`, or a bare name.
    pub fn parse(old: &str, new: &str) -> Result<Self, Refusal> {
        let from = address(old).ok_or_else(|| {
            Refusal(format!(
                "`{old}` is not the address of a declaration; write TYPE.NAME, data.TYPE.NAME, module.NAME, var.NAME, \
                 local.NAME or output.NAME"
            ))
        })?;
        let name = new.rsplit('.').next().unwrap_or(new);
        if !is_identifier(name) {
            return Err(Refusal(format!(
                "`{name}` is not a valid name: a name starts with a letter or `_`, and holds only letters, digits, `_` and `-`"
            )));
        }
        let to = from.renamed(name);
        if name != new && address(new).as_ref() != Some(&to) {
            return Err(Refusal(format!("only the last part of an address can change, as in `{to}`")));
        }
        if to == from {
            return Err(Refusal(format!("{from} has that name already")));
        }
        if matches!(to, Symbol::Variable(_)) && is_reserved_for_variables(name) {
            return Err(Refusal(format!("`{name}` is reserved in `module` blocks, so no variable may have that name")));
        }
        Ok(Self { from, to })
    }

    /// The rule that makes this rename in the module at `directory`, a path with links resolved.
    pub fn rule(&self, directory: PathBuf) -> Rule {
        let rename = self.clone();
        let check = move |model: &Model<'_>, module: &Module| {
            if model.project.folder(module.id).real_path != directory {
                return Vec::new();
            }
            rename.finding(model, module).into_iter().collect()
        };
        Rule::new(Group::Refactor, &DOCS, Check::Module(Arc::new(check)))
    }

    pub fn finding(&self, model: &Model<'_>, module: &Module) -> Result<Finding, Refusal> {
        let (project, Self { from, to }) = (model.project, self);
        if let Some(why) = blind_spot(project, module, from.name()) {
            return Err(Refusal(why));
        }
        let declared = declared_names(project, module.id, from);
        let Some(&place) = declared.first() else { return Err(self.undeclared(project, module)) };
        if let Some(taken) = declared_names(project, module.id, to).first() {
            return Err(Refusal::at(project, *taken, format!("{to} is declared already")));
        }
        let named = model.mentions(module.id, from).into_iter().filter_map(|site| site.expr.as_member());
        let mut edits: Vec<Edit> = named.map(|member| Edit::replace(member.name_span, to.name().as_str())).collect();
        edits.extend(declared.iter().map(|name| self.respell(model, *name)));
        edits.extend(model.references_of_kind(module.id, from, &[ReferenceKind::Quoted]).into_iter().map(|entry| {
            Edit::replace(entry.span, project.text(entry.span).replacen(&from.to_string(), &to.to_string(), 1))
        }));
        edits.extend(history::edits(self, model, module)?);
        match from {
            Symbol::Variable(_) => edits.extend(variable::edits(self, model, module)?),
            Symbol::Output(_) => edits.extend(output::edits(self, model, module)?),
            Symbol::Local(_) | Symbol::Call(_) | Symbol::Resource { .. } => {}
        }
        edits.sort_by_key(|edit| edit.span);
        edits.dedup();
        let mut fix = Fix::evident(format!("Rename {from} to {to}"), edits);
        let mut version = None;
        if moved::has_state(from) {
            fix = self.with_moved_block(model, module, fix)?;
            version = moved::version_note(model.project, module);
        }
        fix.edits.iter().try_for_each(|edit| writable(project, module, edit.span))?;
        let step = Move { module: module.id, from: from.clone(), to: to.clone(), keys: Vec::new() };
        let fix = fix.unsafe_because("what tfmod cannot see may rely on the old name").keeping_plan([step]);
        Ok(Finding::new(place, format!("{from} is to be named {to}")).fix(fix).note(version))
    }

    /// Whether callers have to follow.
    pub fn changes_interface(&self) -> bool {
        matches!(self.from, Symbol::Variable(_) | Symbol::Output(_))
    }

    /// Refuses if a call in the project may reach the module in `directory` by a source that tfmod cannot follow.
    pub fn has_no_hidden_caller(project: &Project, directory: &Path) -> Result<(), Refusal> {
        for caller in project.modules() {
            let mut sources = caller.calls().filter_map(|call| call.body.value("source"));
            if let Some(source) =
                sources.find(|source| may_lead_to(source, &project.folder(caller.id).real_path, directory))
            {
                return Err(Refusal::at(project, source.span, "this source is computed, and may lead to the module"));
            }
        }
        Ok(())
    }

    /// Puts the new name where the old one stands, in quotes if that was.
    fn respell(&self, model: &Model<'_>, name: Span) -> Edit {
        model.edit().rename(name, self.to.name())
    }

    fn with_moved_block(&self, model: &Model<'_>, module: &Module, fix: Fix) -> Result<Fix, Refusal> {
        let Self { from, to } = self;
        let Some(block) = module.block(from) else { return Ok(fix) };
        if let Some(why) = moved::impossible(model.project, module) {
            return Err(Refusal(why));
        }

        Ok(moved::write(model, fix, module, block, &[Moved { from: from.to_string(), to: to.to_string() }]))
    }

    fn undeclared(&self, project: &Project, module: &Module) -> Refusal {
        let (from, folder) = (self.from.to_string(), project.folder(module.id).path.display());
        let declared: Vec<String> = module.declarations.keys().map(Symbol::to_string).collect();
        let elsewhere = project.modules().iter().find(|other| other.declarations.contains_key(&self.from));
        let hint = match (elsewhere, nearest(&from, declared.iter().map(String::as_str))) {
            (Some(other), _) => format!("; the one in {} does", project.folder(other.id).path.display()),
            (None, Some(near)) => format!("; did you mean {near}?"),
            (None, None) => String::new(),
        };
        Refusal(format!("the module in {folder} does not declare {from}{hint}"))
    }
}

impl Refusal {
    fn at(project: &Project, span: Span, why: impl std::fmt::Display) -> Self {
        let source = &project.document(span.file).source;
        Self(format!("{}:{}: {why}", source.path.display(), source.position(span.start).line))
    }
}

fn address(text: &str) -> Option<Symbol> {
    match Symbol::named_by(&parse_expr(text).ok()?)? {
        Symbol::Resource { kind, name, .. } if text.starts_with("output.") && kind == "output" => {
            Some(Symbol::Output(name))
        }
        symbol => Some(symbol),
    }
}

fn writable(project: &Project, module: &Module, span: Span) -> Result<(), Refusal> {
    if project.file(span.file).access != Access::Selected {
        return Err(Refusal::at(
            project,
            span,
            "this would have to change, and is excluded or lies outside the working directory",
        ));
    }
    if module.files.contains(&span.file)
        && let Some(other) = project.modules_configured_by(span.file).find(|other| *other != module.id)
    {
        let why = format!("this would have to change, and is linked into {} too", project.folder(other).path.display());
        return Err(Refusal::at(project, span, why));
    }
    Ok(())
}

/// A caller with a file that cannot be read may call the module there, or read its outputs.
fn callers_are_readable(project: &Project, module: &Module) -> Result<(), Refusal> {
    let name = project.folder(module.id).real_path.file_name().unwrap_or_default().to_string_lossy();
    let callers = project.calling_modules(module.id).iter().map(|caller| project.module(*caller));
    let blind = callers.chain([module]).find_map(|caller| blind_spot(project, caller, &format!("/{name}")));
    blind.map_or(Ok(()), |why| Err(Refusal(why)))
}

/// Whether a `source` in the directory `caller` is computed, and may come to the directory `callee`.
fn may_lead_to(source: &Expr, caller: &Path, callee: &Path) -> bool {
    match &source.kind {
        ExprKind::String(_) => false,
        ExprKind::Template(parts) if let Some(Part::Text(start)) = parts.first() => {
            let directory = start.rsplit_once('/').and_then(|(directory, _)| local_source(&format!("{directory}/")));
            directory.is_some_and(|directory| callee.starts_with(without_dots(&caller.join(directory))))
        }
        _ => true,
    }
}
