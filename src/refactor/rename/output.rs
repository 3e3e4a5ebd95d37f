//! The readers of a module's output, found by following each `.name` back to where its object comes from.

use super::{Refusal, Rename, callers_are_readable};
use crate::edit::Edit;
use crate::project::{Module, ModuleId, Project, TestFile};
use crate::semantic::{Hop, Model, Place, declarations_along};
use crate::syntax::{Block, Body, Expr, ExprKind, Part};
use crate::terraform::{ArgumentKind, BlockKind, Function, Symbol};

/// How deep within lists and objects an instance of the module is looked for.
const MAX_DEPTH: usize = 4;

pub fn edits(rename: &Rename, model: &Model<'_>, module: &Module) -> Result<Vec<Edit>, Refusal> {
    let project = model.project;
    callers_are_readable(project, module)?;
    let readers = Readers { rename, model, project, module: module.id };
    let mut edits = Vec::new();
    if !project.calling_modules(module.id).is_empty() {
        for home in project.modules() {
            for block in project.top_blocks(home.id) {
                edits.extend(readers.within(home.id, &block.body)?);
                readers.stays_in_sight(home.id, BlockKind::of_top_level(block), block)?;
            }
        }
    }
    for file in TestFile::all(project) {
        edits.extend(readers.in_test(&file)?);
    }
    Ok(edits)
}

struct Readers<'a, 'm> {
    rename: &'a Rename,
    model: &'a Model<'m>,
    project: &'a Project,
    module: ModuleId,
}

impl Readers<'_, '_> {
    fn within(&self, home: ModuleId, body: &Body) -> Result<Vec<Edit>, Refusal> {
        body.find_all(|_| true).into_iter().filter_map(|expr| self.reader(home, expr).transpose()).collect()
    }

    /// A test reads outputs in its checks and as `run.name.output`, and mocks them.
    fn in_test(&self, file: &TestFile<'_>) -> Result<Vec<Edit>, Refusal> {
        let (mut edits, old) = (Vec::new(), self.rename.from.name());
        for run in &file.runs {
            let Some(subject) = run.subject else { continue };
            for assert in run.block.body.blocks_of("assert") {
                edits.extend(self.within(subject, &assert.body)?);
            }
        }
        let runs: Vec<&str> = file.runs_of(self.module).filter_map(|run| run.label(0)).collect();
        file.body.walk(&mut |expr| {
            if let Some(member) = expr.as_member()
                && member.name == old
                && runs.iter().any(|run| member.base.is_path("run", run))
            {
                edits.push(self.rename.respell(self.model, member.name_span));
            }
        });
        for mock in file.overrides() {
            let body = &mock.block.body;
            let target =
                body.value("target").and_then(|target| declarations_along(self.project, mock.start, target).pop());
            if target.is_some_and(|target| self.calls_module(target.module, &target.symbol))
                && let Some(item) = body.value("outputs").and_then(|outputs| outputs.item(old))
            {
                edits.push(self.rename.respell(self.model, item.key.span));
            }
        }
        Ok(edits)
    }

    fn reader(&self, home: ModuleId, expr: &Expr) -> Result<Option<Edit>, Refusal> {
        let (project, from) = (self.project, &self.rename.from);
        let refuse = |why: &str| Err(Refusal::at(project, expr.span, format!("this may read {from}, but {why}")));
        if let Some(why) = self.hidden_read(home, expr) {
            return refuse(&why);
        }
        let Some(member) = expr.as_member().filter(|member| member.name == from.name()) else { return Ok(None) };
        let trace = self.model.trace_in(home, member.base);
        let (own, others): (Vec<&Place>, Vec<&Place>) = trace.places.iter().partition(|place| self.is_instance(place));
        if trace.is_partial {
            return refuse("comes from too far away to tell");
        }
        if own.is_empty() {
            return Ok(None);
        }
        let has_name = |object: &_| self.model.expr(*object).is_some_and(|object| object.item(from.name()).is_some());
        if trace.objects.iter().any(has_name) || others.iter().any(|place| self.is_other_source(place)) {
            return refuse("may read the same name from another value too");
        }
        if own.iter().all(|place| !place.is_exact) {
            return refuse("through a function that tfmod does not follow");
        }
        Ok(Some(self.rename.respell(self.model, member.name_span)))
    }

    /// How `expr` uses the names of an instance's outputs without spelling one out.
    fn hidden_read(&self, home: ModuleId, expr: &Expr) -> Option<String> {
        let is_instance = |operand: &Expr| self.lies_at(home, operand, 0);
        if let Some((base, key)) = expr.as_keyed_read() {
            return if !key.is_constant() && is_instance(base) {
                Some("by a name that is computed".to_owned())
            } else {
                None
            };
        }
        match &expr.kind {
            ExprKind::For(for_) if is_instance(&for_.head.collection) => Some("in a loop over all outputs".to_owned()),
            ExprKind::Template(parts)
                if parts.iter().any(|part| matches!(part, Part::For(head, _) if is_instance(&head.collection))) =>
            {
                Some("in a loop over all outputs".to_owned())
            }
            ExprKind::Call(call) => {
                let is_hidden = match (call.name(), &call.args[..]) {
                    ("keys" | "values", [operand]) => is_instance(operand),
                    (_, args) => {
                        !Function::called_by(call).is_transparent() && args.iter().any(|arg| self.lies_in(home, arg))
                    }
                };
                if is_hidden { Some(format!("`{}` takes all outputs at once", call.name())) } else { None }
            }
            _ => None,
        }
    }

    /// Checks that the block hands no instance as a whole to something whose readers are out of sight.
    fn stays_in_sight(&self, home: ModuleId, kind: BlockKind, block: &Block) -> Result<(), Refusal> {
        let project = self.project;
        for argument in &block.body.attributes {
            let name = argument.key.name.as_str();
            if kind.argument(name) == ArgumentKind::Repetition && self.lies_at(home, &argument.value, 0) {
                let why =
                    format!("this repeats over all outputs, so the name of {} is an instance's key", self.rename.from);
                return Err(Refusal::at(project, argument.value.span, why));
            }
            let leaves = match kind {
                _ if kind.argument(name) != ArgumentKind::Value => false,
                BlockKind::Output => project.calling_modules(home).is_empty(),
                BlockKind::Module => {
                    project.callee(home, block).is_none_or(|callee| self.is_typed_by_name(callee, name))
                }
                BlockKind::Locals | BlockKind::Import => false,
                _ => true,
            };
            if leaves && self.lies_in(home, &argument.value) {
                let why =
                    format!("this passes all outputs on at once, so readers of {} may be hidden", self.rename.from);
                return Err(Refusal::at(project, argument.value.span, why));
            }
        }
        block
            .body
            .blocks
            .iter()
            .try_for_each(|nested| self.stays_in_sight(home, kind.nested(&nested.kind.name), nested))
    }

    /// Whether the variable's type lists the output among its attributes.
    fn is_typed_by_name(&self, callee: &Module, variable: &str) -> bool {
        let ty = callee.variable(variable).and_then(|block| block.body.value("type"));
        ty.is_some_and(|ty| ty.any(|part| part.item(self.rename.from.name()).is_some()))
    }

    fn lies_in(&self, home: ModuleId, expr: &Expr) -> bool {
        !expr.is_constant() && (0..=MAX_DEPTH).any(|depth| self.lies_at(home, expr, depth))
    }

    fn lies_at(&self, home: ModuleId, expr: &Expr, depth: usize) -> bool {
        let places = self.model.trace_part(home, expr, vec![Hop::Element; depth]).places;
        places.iter().any(|place| place.is_exact && self.is_instance(place))
    }

    fn is_instance(&self, place: &Place) -> bool {
        self.calls_module(place.module, &place.symbol) && self.model.is_instance(place)
    }

    fn calls_module(&self, home: ModuleId, symbol: &Symbol) -> bool {
        self.project.callee_named(home, symbol).is_some_and(|callee| callee.id == self.module)
    }

    /// Whether a value starts at this place, rather than passing through it, and may have the old name in it.
    fn is_other_source(&self, place: &Place) -> bool {
        let project = self.project;
        match &place.symbol {
            Symbol::Resource { .. } => true,
            Symbol::Variable(name) => {
                let default = project.module(place.module).variable(name).and_then(|block| block.body.value("default"));
                project.calling_modules(place.module).is_empty()
                    || default.is_some_and(|default| default.any(|part| part.item(self.rename.from.name()).is_some()))
            }
            Symbol::Call(_) => self
                .project
                .callee_named(place.module, &place.symbol)
                .is_none_or(|callee| self.model.is_instance(place) && callee.block(&self.rename.from).is_some()),
            Symbol::Local(_) | Symbol::Output(_) => false,
        }
    }
}
