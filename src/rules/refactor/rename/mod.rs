//! Gives one declaration another name, as a rule that lives for one run.

mod output;
mod variable;

use std::path::PathBuf;
use std::sync::Arc;

use super::moved;
use super::references::{blind_spot, declared_names, quoted_dependencies, references};
use crate::edit::{Edit, Editor, Fix, Move};
use crate::project::{Access, Module, Project, Symbol};
use crate::rules::{Check, Cx, Docs, Finding, Group, Rule, nearest};
use crate::source::Span;
use crate::syntax::{is_identifier, parse_expr};

const DOCS: Docs = Docs {
    name: "rename",
    summary: "A declaration is to have another name",
    explanation: "",
    caveat: "",
    before: "",
    after: "",
};

/// Names that a `module` block takes for itself, and that no variable may therefore have.
const RESERVED_VARIABLES: [&str; 8] =
    ["source", "version", "providers", "count", "for_each", "lifecycle", "depends_on", "locals"];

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
        if matches!(to, Symbol::Variable(_)) && RESERVED_VARIABLES.contains(&name) {
            return Err(Refusal(format!("`{name}` is reserved in `module` blocks, so no variable may have that name")));
        }
        Ok(Self { from, to })
    }

    /// The rule that makes this rename in the module at `directory`, a path with links resolved.
    pub fn rule(&self, directory: PathBuf) -> Rule {
        let rename = self.clone();
        let check = move |cx: &Cx<'_>, module: &Module| {
            let is_meant = cx.project.folder(module.id).real_path == directory;
            is_meant.then(|| rename.finding(cx, module).ok()).flatten().into_iter().collect()
        };
        Rule::new(Group::Refactor, &DOCS, Check::Module(Arc::new(check)))
    }

    pub fn finding(&self, cx: &Cx<'_>, module: &Module) -> Result<Finding, Refusal> {
        let (project, Self { from, to }) = (cx.project, self);
        if let Some(why) = blind_spot(project, module, from.name()) {
            return Err(Refusal(why));
        }
        let declared = declared_names(project, module.id, from);
        let Some(&place) = declared.first() else { return Err(self.undeclared(project, module)) };
        if let Some(taken) = declared_names(project, module.id, to).first() {
            return Err(Refusal::at(project, *taken, format!("{to} is declared already")));
        }
        let named = references(project, module.id, from).into_iter().filter_map(|site| site.expr.as_member());
        let mut edits: Vec<Edit> = named.map(|member| Edit::replace(member.name_span, to.name().as_str())).collect();
        edits.extend(declared.iter().map(|name| self.respell(project, *name)));
        edits.extend(quoted_dependencies(project, module.id, from).into_iter().map(|entry| {
            Edit::replace(entry.span, project.text(entry.span).replacen(&from.to_string(), &to.to_string(), 1))
        }));
        match from {
            Symbol::Variable(_) => edits.extend(variable::edits(self, project, module)?),
            Symbol::Output(_) => edits.extend(output::edits(self, cx, module)?),
            _ => edits.extend(self.moved_block(cx, module)?),
        }
        edits.sort_by_key(|edit| edit.span);
        edits.dedup();
        edits.iter().try_for_each(|edit| writable(project, module, edit.span))?;
        let step = Move { module: module.id, from: from.clone(), to: to.clone(), keys: Vec::new() };
        let fix = Fix::evident(format!("Rename {from} to {to}"), edits)
            .unsafe_because("what tfmod cannot see may rely on the old name")
            .keeping_plan([step]);
        let version = moved::version_note(module).filter(|_| moved::has_state(from));
        Ok(Finding::new(place, format!("{from} is to be named {to}")).fix(fix).note(version))
    }

    /// Puts the new name where the old one stands, in quotes if that was.
    fn respell(&self, project: &Project, name: Span) -> Edit {
        Editor { project }.rename(name, self.to.name())
    }

    fn moved_block(&self, cx: &Cx<'_>, module: &Module) -> Result<Option<Edit>, Refusal> {
        let Self { from, to } = self;
        let Some(block) = module.block(from).filter(|_| moved::has_state(from)) else { return Ok(None) };
        if let Some(why) = moved::impossible(module) {
            return Err(Refusal(why));
        }
        if let Some(older) = moved::sources(module, to).next() {
            let why = format!("this block says that {to} is gone; take it out first, once every state has followed it");
            return Err(Refusal::at(cx.project, older.span, why));
        }
        Ok(Some(moved::write(cx, module, block, &[(from.to_string(), to.to_string())])))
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
    let sharer = project.modules_configured_by(span.file).find(|other| *other != module.id);
    match sharer.filter(|_| module.files.contains(&span.file)) {
        Some(other) => {
            let why =
                format!("this would have to change, and is linked into {} too", project.folder(other).path.display());
            Err(Refusal::at(project, span, why))
        }
        None => Ok(()),
    }
}

/// A caller with a file that cannot be read may call the module there, or read its outputs.
fn callers_are_readable(project: &Project, module: &Module) -> Result<(), Refusal> {
    let name = project.folder(module.id).real_path.file_name().unwrap_or_default().to_string_lossy();
    let callers = project.callers(module.id).iter().map(|caller| project.module(*caller));
    let blind = callers.chain([module]).find_map(|caller| blind_spot(project, caller, &format!("/{name}")));
    blind.map_or(Ok(()), |why| Err(Refusal(why)))
}
