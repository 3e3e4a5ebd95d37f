//! The one call that a move crosses, with the module on either side.

use std::path::{Path, PathBuf};

use crate::edit::{CallInstance, Route};
use crate::eval::InstanceKey;
use crate::project::{CallerKind, Exposure, Module, Project, TestFile, path_between, without_dots};
use crate::refactor::Rename;
use crate::refactor::declarations::declared_names;
use crate::refactor::request::{Refusal, callers_are_readable, in_native_syntax};
use crate::syntax::{Atom, Block, Name};
use crate::terraform::{Repetition, Symbol, local_source};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Inward,
    Outward,
}

pub struct Boundary<'a> {
    pub direction: Direction,
    pub parent: &'a Module,
    /// The module that is left.
    pub origin: &'a Module,
    /// The call's name.
    pub name: Name,
    /// The child's directory, as the call writes it.
    pub source: String,
    /// `None` where the call and its module are yet to be made.
    pub existing: Option<Existing<'a>>,
}

#[derive(Clone, Copy)]
pub struct Existing<'a> {
    pub call: &'a Block,
    pub child: &'a Module,
}

impl<'a> Boundary<'a> {
    pub fn inward(
        project: &'a Project,
        parent: &'a Module,
        name: &Name,
        source: Option<&str>,
    ) -> Result<Self, Refusal> {
        let symbol = Symbol::Call(name.into());
        let home = &project.folder(parent.id).real_path;
        let directory = source.map(|source| without_dots(&home.join(source.replace('\\', "/"))));
        if parent.declarations.contains_key(&symbol) {
            let boundary = Self::at_call(project, parent, &symbol, Direction::Inward)?;
            if directory.is_some_and(|directory| directory != without_dots(&home.join(&boundary.source))) {
                return Err(Refusal(format!("{symbol} is there already, with the source {}", boundary.source)));
            }
            return Ok(boundary);
        }
        let Some(directory) = directory else {
            return Err(Refusal(format!("there is no {symbol}; `--source DIR` makes a new module")));
        };
        let source = source_between(home, &directory);
        if !project.tree().configuration_in(&directory).is_empty() || project.module_in(&directory).is_some() {
            return Err(Refusal(format!("{source} holds a module already; call it, and leave out `--source`")));
        }
        let mut existing = directory.ancestors().filter_map(|above| Some((above, project.tree().real_path(above)?)));
        if existing.next().is_some_and(|(written, real)| written != real) {
            return Err(Refusal(format!("{source} leads through a link")));
        }
        Ok(Self { direction: Direction::Inward, parent, origin: parent, name: name.clone(), source, existing: None })
    }

    pub fn outward(project: &'a Project, child: &'a Module) -> Result<Self, Refusal> {
        let Some((parent, call)) = project.calls_to(child.id).next() else {
            let folder = project.folder(child.id).path.display();
            return Err(Refusal(format!("nothing under the working directory calls the module in {folder}")));
        };
        let symbol = Symbol::Call(call.label(0).unwrap_or_default().into());
        Self::at_call(project, project.module(parent), &symbol, Direction::Outward)
    }

    fn at_call(
        project: &'a Project,
        parent: &'a Module,
        symbol: &Symbol,
        direction: Direction,
    ) -> Result<Self, Refusal> {
        let call = parent.block(symbol).filter(|_| declared_names(project, parent.id, symbol).len() == 1);
        let call = call.ok_or_else(|| Refusal(format!("{symbol} is declared more than once")))?;
        let refuse = |why: &str| Err(Refusal::at(project, call.span, format!("{symbol} {why}")));
        let (Some(source), Some(child)) = (call.source().and_then(local_source), project.callee(parent.id, call))
        else {
            return refuse("calls no local module");
        };
        if !Repetition::of(call).is_single() || call.lifecycle("enabled").is_some() {
            return refuse("has `count`, `for_each` or `enabled`, which would change how many instances there are");
        }
        in_native_syntax(project, call.span)?;
        callers_are_readable(project, child)?;
        Rename::has_no_hidden_caller(project, &project.folder(child.id).real_path)?;
        has_no_other_caller(project, child, call, direction)?;
        let origin = if direction == Direction::Inward { parent } else { child };
        Ok(Self {
            direction,
            parent,
            origin,
            name: symbol.name().into(),
            source,
            existing: Some(Existing { call, child }),
        })
    }

    pub fn call_symbol(&self) -> Symbol {
        Symbol::Call(Atom::new(&self.name))
    }

    pub fn is_inward(&self) -> bool {
        self.direction == Direction::Inward
    }

    pub fn child(&self) -> Option<&'a Module> {
        self.existing.map(|existing| existing.child)
    }

    pub fn call(&self) -> Option<&'a Block> {
        self.existing.map(|existing| existing.call)
    }

    /// `None` for a new module.
    pub fn destination(&self) -> Option<&'a Module> {
        if self.is_inward() { self.child() } else { Some(self.parent) }
    }

    pub fn destination_directory(&self, project: &Project) -> PathBuf {
        match self.destination() {
            Some(module) => project.folder(module.id).real_path.clone(),
            None => without_dots(&project.folder(self.parent.id).real_path.join(&self.source)),
        }
    }

    /// A moved declaration's old address and its new one, as the parent writes them.
    pub fn addresses(&self, symbol: &Symbol) -> (String, String) {
        let (outer, inner) = (symbol.to_string(), format!("module.{}.{symbol}", self.name));
        if self.is_inward() { (outer, inner) } else { (inner, outer) }
    }

    pub fn route(&self) -> Route {
        let call = vec![CallInstance { name: self.name.clone(), key: InstanceKey::Single }];
        if self.is_inward() { Route { to: call, ..Route::default() } } else { Route { from: call, ..Route::default() } }
    }
}

fn has_no_other_caller(project: &Project, child: &Module, call: &Block, direction: Direction) -> Result<(), Refusal> {
    let folder = project.folder(child.id).path.display();
    let effect = if direction == Direction::Inward { "gain" } else { "lose" };
    let why = format!("this uses the module in {folder} too, and would {effect} what moves");
    if let Some((_, other)) = project.calls_to(child.id).find(|(_, other)| other.span != call.span) {
        return Err(Refusal::at(project, other.span, why));
    }
    if let Some(run) = TestFile::all(project).iter().find_map(|file| file.runs_of(child.id).next()) {
        return Err(Refusal::at(project, run.span, why));
    }
    if let Some(unit) = project.units_of(child.id).next() {
        return Err(Refusal(format!("the Terragrunt unit in {}: {why}", unit.path.display())));
    }
    let others = project.callers(child.id).into_iter().filter(|caller| !matches!(caller.kind, CallerKind::Call(_)));
    if let Some(input) = others.filter_map(|caller| caller.arguments.attributes.first()).next() {
        return Err(Refusal::at(project, input.span(), why));
    }
    if project.exposure(child.id) == Exposure::Published {
        return Err(Refusal(format!(
            "the module in {folder} has callers out of sight, which would {effect} what moves"
        )));
    }
    Ok(())
}

/// The `source` by which a module in one directory calls that in another.
pub fn source_between(from: &Path, to: &Path) -> String {
    let steps: Vec<_> = path_between(from, to).iter().map(|step| step.to_string_lossy().into_owned()).collect();
    match steps.join("/") {
        path if path == ".." => "../".to_owned(),
        path if path.starts_with("../") => path,
        path => format!("./{path}"),
    }
}
