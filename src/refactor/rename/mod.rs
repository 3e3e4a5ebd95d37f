//! Gives one declaration another name, as a rule that lives for one run.

mod dependency;
mod history;
mod output;
mod variable;

use std::path::{Path, PathBuf};

use super::declarations::declared_names;
use super::moved::{self, Moved};
use super::request::{self, Refusal, Request, address, callers_are_readable, references_are_in_sight, undeclared};
use super::setters;
use crate::edit::{Edit, Fix, Move, Route};
use crate::project::{Access, Module, Project, without_dots};
use crate::rule::{Docs, Finding};
use crate::semantic::{Model, ReferenceKind};
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, Part, is_identifier};
use crate::terraform::{Symbol, is_reserved_for_variables, local_source};

const DOCS: Docs = request::docs("rename", "A declaration is to have another name");

/// A declaration's address, and the address that it is to have.
#[derive(Clone, Debug)]
pub struct Rename {
    pub from: Symbol,
    pub to: Symbol,
}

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

    /// What is left for the user to do.
    pub fn advice(&self) -> Option<String> {
        Some(match &self.from {
            Symbol::Variable(name) => {
                format!("not changed: TF_VAR_{name}, `-var` flags, workspace variables, and callers elsewhere")
            }
            Symbol::Output(_) => {
                "not changed: remote state readers, scripts that run `output`, and callers elsewhere".into()
            }
            Symbol::Call(_) => "run `init` again before you plan, to install the module under its new name".into(),
            Symbol::Local(_) | Symbol::Resource { .. } => return None,
        })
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
}

impl Request for Rename {
    fn docs(&self) -> &'static Docs {
        &DOCS
    }

    fn finding(&self, model: &Model<'_>, module: &Module) -> Result<Finding, Refusal> {
        let (project, Self { from, to }) = (model.project, self);
        references_are_in_sight(project, module, from.name())?;
        setters::no_added_file_reads(project, module.id, from)?;
        let declared = declared_names(project, module.id, from);
        let Some(&place) = declared.first() else { return Err(undeclared(project, module, from)) };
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
            Symbol::Output(_) => {
                edits.extend(output::edits(self, model, module)?);
                edits.extend(dependency::edits(self, model, module)?);
            }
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
        let step = Move { module: module.id, from: *from, to: *to, keys: Vec::new(), route: Route::default() };
        let fix = fix.unsafe_because("what tfmod cannot see may rely on the old name").keeping_plan([step]);
        Ok(Finding::new(place, format!("{from} is to be named {to}")).fix(fix).note(version))
    }

    fn action(&self) -> String {
        format!("rename {}", self.from)
    }

    fn changed_interface(&self, directory: &Path) -> Option<PathBuf> {
        matches!(self.from, Symbol::Variable(_) | Symbol::Output(_)).then(|| directory.to_owned())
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
