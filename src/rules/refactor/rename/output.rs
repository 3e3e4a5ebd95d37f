//! The readers of a module's output, found by following each `.name` back to where its object comes from.

use super::{Refusal, Rename, callers_are_readable};
use crate::edit::Edit;
use crate::project::{CALL_META_ARGUMENTS, Hop, Module, ModuleId, Place, Project, Symbol};
use crate::rules::Cx;
use crate::rules::refactor::references::{declarations_along, top_blocks};
use crate::rules::refactor::test_files::TestFile;
use crate::syntax::{Block, Body, Expr, ExprKind};

/// How deep within lists and objects an instance of the module is looked for.
const MAX_DEPTH: usize = 4;
/// Functions that pass their arguments' parts on as they are, or do not look at them.
const TRANSPARENT: [&str; 22] = [
    "can",
    "coalesce",
    "coalescelist",
    "concat",
    "distinct",
    "element",
    "flatten",
    "keys",
    "length",
    "lookup",
    "merge",
    "nonsensitive",
    "one",
    "reverse",
    "sensitive",
    "slice",
    "tolist",
    "tomap",
    "toset",
    "try",
    "values",
    "zipmap",
];

pub fn edits(rename: &Rename, cx: &Cx<'_>, module: &Module) -> Result<Vec<Edit>, Refusal> {
    let project = cx.project;
    callers_are_readable(project, module)?;
    let readers = Readers { rename, project, module: module.id };
    let mut edits = Vec::new();
    if !project.callers(module.id).is_empty() {
        for home in project.modules() {
            for block in top_blocks(project, home.id) {
                edits.extend(readers.within(home.id, &block.body)?);
                readers.stays_in_sight(home.id, block)?;
            }
        }
    }
    let old = rename.from.name();
    for file in TestFile::all(project) {
        for (run, subject) in &file.runs {
            for assert in run.body.blocks_of("assert") {
                edits.extend(subject.map(|home| readers.within(home, &assert.body)).transpose()?.unwrap_or_default());
            }
        }
        let runs: Vec<&str> = file.runs_of(module.id).filter_map(|run| run.label(0)).collect();
        file.body.walk(&mut |expr| {
            let member = expr.as_member().filter(|member| member.name == old);
            let of_run = member.filter(|member| runs.iter().any(|run| member.base.is_path("run", run)));
            edits.extend(of_run.map(|member| rename.respell(project, member.name_span)));
        });
        for (home, block) in file.overrides() {
            let target = block.body.value("target").and_then(|target| declarations_along(project, home, target).pop());
            if target.is_some_and(|target| readers.calls_module(target.module, &target.symbol)) {
                let item = block.body.value("outputs").and_then(|outputs| outputs.item(old));
                edits.extend(item.map(|item| rename.respell(project, item.key.span)));
            }
        }
    }
    Ok(edits)
}

struct Readers<'a> {
    rename: &'a Rename,
    project: &'a Project,
    module: ModuleId,
}

impl Readers<'_> {
    fn within(&self, home: ModuleId, body: &Body) -> Result<Vec<Edit>, Refusal> {
        let mut all = Vec::new();
        body.walk(&mut |expr| all.push(expr));
        all.into_iter().filter_map(|expr| self.reader(home, expr).transpose()).collect()
    }

    fn reader(&self, home: ModuleId, expr: &Expr) -> Result<Option<Edit>, Refusal> {
        let (project, from) = (self.project, &self.rename.from);
        let refuse = |why: &str| Err(Refusal::at(project, expr.span, format!("this may read {from}, but {why}")));
        if let Some(why) = self.hidden_read(home, expr) {
            return refuse(&why);
        }
        let Some(member) = expr.as_member().filter(|member| member.name == from.name()) else { return Ok(None) };
        let trace = project.trace(home, member.base);
        let (own, others): (Vec<&Place>, Vec<&Place>) = trace.places.iter().partition(|place| self.is_instance(place));
        if trace.is_partial {
            return refuse("comes from too far away to tell");
        }
        if own.is_empty() {
            return Ok(None);
        }
        let has_name = |object: &_| project.expr(*object).is_some_and(|object| object.item(from.name()).is_some());
        if trace.objects.iter().any(has_name) || others.iter().any(|place| self.is_other_source(place)) {
            return refuse("may read the same name from another value too");
        }
        if own.iter().all(|place| !place.is_exact) {
            return refuse("through a function that tfmod does not follow");
        }
        Ok(Some(self.rename.respell(project, member.name_span)))
    }

    /// How `expr` uses the names of an instance's outputs without spelling one out.
    fn hidden_read(&self, home: ModuleId, expr: &Expr) -> Option<String> {
        let is_instance = |operand: &Expr| self.lies_at(home, operand, 0);
        let computed = |base: &Expr, key: &Expr| {
            (!key.is_constant() && is_instance(base)).then(|| "by a name that is computed".to_owned())
        };
        match &expr.kind {
            ExprKind::Index(base, key) => computed(base, key),
            ExprKind::For(for_) => is_instance(&for_.head.collection).then(|| "in a loop over all outputs".to_owned()),
            ExprKind::Call(call) => {
                let is_hidden = match (call.name(), &call.args[..]) {
                    ("lookup", [base, key, ..]) => return computed(base, key),
                    ("keys" | "values", [operand]) => is_instance(operand),
                    (name, args) => !TRANSPARENT.contains(&name) && args.iter().any(|arg| self.lies_in(home, arg)),
                };
                is_hidden.then(|| format!("`{}` takes all outputs at once", call.name()))
            }
            _ => None,
        }
    }

    /// Checks that the block hands no instance as a whole to something whose readers are out of sight.
    fn stays_in_sight(&self, home: ModuleId, block: &Block) -> Result<(), Refusal> {
        let project = self.project;
        let kind = block.kind.name.as_str();
        for argument in &block.body.attributes {
            let name = argument.key.name.as_str();
            let leaves = match kind {
                _ if CALL_META_ARGUMENTS.contains(&name) => false,
                "output" => project.callers(home).is_empty(),
                "module" => project.callee(home, block).is_none_or(|callee| self.is_typed_by_name(callee, name)),
                "locals" | "moved" | "removed" | "import" => false,
                _ => true,
            };
            if leaves && self.lies_in(home, &argument.value) {
                let why =
                    format!("this passes all outputs on at once, so readers of {} may be hidden", self.rename.from);
                return Err(Refusal::at(project, argument.value.span, why));
            }
        }
        block.body.blocks.iter().try_for_each(|nested| self.stays_in_sight(home, nested))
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
        let places = self.project.trace_part(home, expr, vec![Hop::Element; depth]).places;
        places.iter().any(|place| place.is_exact && self.is_instance(place))
    }

    fn is_instance(&self, place: &Place) -> bool {
        self.calls_module(place.module, &place.symbol) && self.project.is_instance(place)
    }

    fn calls_module(&self, home: ModuleId, symbol: &Symbol) -> bool {
        self.callee(home, symbol).is_some_and(|callee| callee.id == self.module)
    }

    fn callee(&self, home: ModuleId, symbol: &Symbol) -> Option<&Module> {
        let call = self.project.module(home).block(symbol).filter(|_| matches!(symbol, Symbol::Call(_)))?;
        self.project.callee(home, call)
    }

    /// Whether a value starts at this place, rather than passing through it, and may have the old name in it.
    fn is_other_source(&self, place: &Place) -> bool {
        let project = self.project;
        match &place.symbol {
            Symbol::Resource { .. } => true,
            Symbol::Variable(name) => {
                let default = project.module(place.module).variable(name).and_then(|block| block.body.value("default"));
                project.callers(place.module).is_empty()
                    || default.is_some_and(|default| default.any(|part| part.item(self.rename.from.name()).is_some()))
            }
            Symbol::Call(_) => self
                .callee(place.module, &place.symbol)
                .is_none_or(|callee| project.is_instance(place) && callee.block(&self.rename.from).is_some()),
            Symbol::Local(_) | Symbol::Output(_) => false,
        }
    }
}
