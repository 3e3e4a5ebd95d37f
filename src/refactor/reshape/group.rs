//! The variables that become maps together: the one that was named, and those that it is passed on to.

use super::key::MapKey;
use crate::project::{Access, Exposure, ModuleId};
use crate::refactor::declarations::declared_names;
use crate::refactor::request::{Refusal, callers_are_readable, in_native_syntax, references_are_in_sight};
use crate::semantic::{Model, ReferenceKind, VariableSlot};
use crate::syntax::{Atom, Block, Expr, ExprKind, Name, Site};
use crate::terraform::{ArgumentKind, Symbol};
use crate::value::Type;

#[derive(Clone, PartialEq, Eq)]
pub struct Variable {
    pub module: ModuleId,
    pub name: Name,
}

pub struct Group {
    /// The one that was named comes first.
    pub variables: Vec<Variable>,
}

impl Variable {
    pub fn symbol(&self) -> Symbol {
        Symbol::Variable(Atom::new(&self.name))
    }

    pub fn slot(&self) -> VariableSlot {
        VariableSlot::whole(self.module, &self.name)
    }

    pub fn element_type(&self, model: &Model<'_>) -> Type {
        self.slot().ty(model).map_or(Type::Unknown, |ty| ty.element())
    }

    /// The variable that the expression at a site is the whole argument for, in a module on disk.
    pub fn given_at(model: &Model<'_>, home: ModuleId, site: &Site<'_>) -> Option<Self> {
        if !site.is_whole() || site.blocks.len() != 1 || site.argument_kind() != ArgumentKind::Value {
            return None;
        }
        let callee = model.project.callee_named(home, &site.declaration()?)?;
        Some(Self { module: callee.id, name: site.attribute.key.name.into() })
    }

    pub fn can_change(&self, model: &Model<'_>) -> Result<(), Refusal> {
        let (project, symbol) = (model.project, self.symbol());
        let module = project.module(self.module);
        references_are_in_sight(project, module, &self.name)?;
        callers_are_readable(project, module)?;
        let places = declared_names(project, self.module, &symbol);
        let place = match places[..] {
            [] => return Err(Refusal(format!("{symbol} is not declared"))),
            [only] => only,
            [_, again, ..] => return Err(Refusal::at(project, again, format!("{symbol} is declared here too"))),
        };
        in_native_syntax(project, place)?;
        let ty = self.slot().ty(model).unwrap_or(Type::Unknown);
        if !matches!((&ty, ty.element()), (Type::List(_), Type::Object(_))) {
            let declared = if ty == Type::Any { "any type".to_owned() } else { ty.describe() };
            return Err(Refusal::at(
                project,
                place,
                format!("it is declared as {declared}, and not as list(object(...))"),
            ));
        }
        let in_checks = model.references_of_kind(self.module, &symbol, &[ReferenceKind::Test]);
        let beside = model.references_of_kind(self.module, &symbol, &[ReferenceKind::BesideTest]);
        let is_passed_as_it_is = |expr: &Expr| {
            model.site(expr.span).is_some_and(|site| site.is_whole() && site.is_in("variables", &self.name))
        };
        match beside
            .iter()
            .find(|expr| !is_passed_as_it_is(expr) && in_checks.iter().all(|other| other.span != expr.span))
        {
            Some(expr) => {
                Err(Refusal::at(project, expr.span, "a test reads it outside its checks, where it has no type"))
            }
            None => Ok(()),
        }
    }
}

impl Group {
    /// With a key, a variable whose elements cannot have that key stays a list.
    pub fn reached_from(model: &Model<'_>, first: &Variable, key: Option<&MapKey>) -> Self {
        let project = model.project;
        let can_follow = |next: &Variable| {
            let is_writable = |block: &Block| project.file(block.span.file).access == Access::Selected;
            next.can_change(model).is_ok()
                && project.exposure(next.module) != Exposure::Published
                && next.slot().block(model).is_some_and(is_writable)
                && key.is_none_or(|key| key.fits(&next.element_type(model)))
        };
        let mut variables = vec![first.clone()];
        let mut done = 0;
        while let Some(variable) = variables.get(done).cloned() {
            done += 1;
            for site in carriers(model, variable.module, &variable.symbol()) {
                let next = Variable::given_at(model, variable.module, &site);
                variables.extend(next.filter(|next| !variables.contains(next) && can_follow(next)));
            }
        }
        Self { variables }
    }

    pub fn has(&self, variable: &Variable) -> bool {
        self.variables.contains(variable)
    }
}

/// Each place that uses a declaration's value as it is, past the gates and the locals that only hand it on.
pub fn carriers<'a>(model: &Model<'a>, module: ModuleId, symbol: &Symbol) -> Vec<Site<'a>> {
    let (mut symbols, mut found) = (vec![*symbol], Vec::new());
    let mut done = 0;
    while let Some(symbol) = symbols.get(done).cloned() {
        done += 1;
        for site in model.mentions(module, &symbol) {
            let site = past_gates(&site).site;
            if let Some(local) = site.local().filter(|local| site.is_whole() && !symbols.contains(local)) {
                symbols.push(local);
            }
            found.push(site);
        }
    }
    found
}

/// A value that may give way to an empty one, as in `on ? list : []`.
pub struct Gated<'a> {
    pub site: Site<'a>,
    /// The `[]` or `{}` that stand beside it.
    pub empties: Vec<&'a Expr>,
}

pub fn past_gates<'a>(site: &Site<'a>) -> Gated<'a> {
    let mut gated = Gated { site: site.outermost(), empties: Vec::new() };
    while let Some(up) = gated.site.up() {
        let choices = match &up.expr.kind {
            ExprKind::Conditional(parts) => &parts[1..],
            _ => up.expr.args_of("coalesce").or(up.expr.args_of("try")).unwrap_or_default(),
        };
        let others: Vec<&Expr> =
            choices.iter().filter(|one| one.span != gated.site.expr.span).map(Expr::bare).collect();
        if others.len() + 1 != choices.len() || !others.iter().all(|other| other.is_empty_literal() || other.is_null())
        {
            break;
        }
        gated.empties.extend(others.into_iter().filter(|other| other.is_empty_literal()));
        gated.site = up.outermost();
    }
    gated
}
