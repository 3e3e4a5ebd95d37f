//! Makes the code that reads the list read the map.

use super::group::{Group, Variable, past_gates};
use super::key::{MapKey, is_repeated_over};
use super::order::{self, Ordered};
use crate::edit::Edit;
use crate::refactor::draft::Draft;
use crate::refactor::request::{Refusal, in_native_syntax};
use crate::semantic::Model;
use crate::source::Span;
use crate::syntax::{BinaryOp, Expr, ExprKind, Site};
use crate::terraform::{ArgumentKind, Symbol};
use crate::value::Type;

#[derive(Default)]
pub struct Rewritten {
    pub edits: Vec<Edit>,
    /// The arguments by which one variable of the group gives another its map.
    pub passed_on: Vec<Span>,
}

pub fn rewrite(model: &Model<'_>, draft: &Draft<'_>, group: &Group, key: &MapKey) -> Result<Rewritten, Refusal> {
    let mut done = Rewritten::default();
    for variable in &group.variables {
        let may_be_null = variable.slot().given(model).iter().any(|given| given.is_null());
        let mut reader = Reader { model, draft, group, key, variable, may_be_null, done: &mut done, seen: Vec::new() };
        reader.all_of(variable.symbol())?;
    }
    done.edits.iter().try_for_each(|edit| in_native_syntax(model.project, edit.span))?;
    Ok(done)
}

struct Reader<'r, 'a> {
    model: &'r Model<'a>,
    draft: &'r Draft<'r>,
    group: &'r Group,
    key: &'r MapKey,
    variable: &'r Variable,
    may_be_null: bool,
    done: &'r mut Rewritten,
    /// The variable, and the locals that become maps with it.
    seen: Vec<Symbol>,
}

impl Reader<'_, '_> {
    fn all_of(&mut self, symbol: Symbol) -> Result<(), Refusal> {
        if self.seen.contains(&symbol) {
            return Ok(());
        }
        let sites = self.model.mentions(self.variable.module, &symbol);
        self.seen.push(symbol);
        sites.iter().filter(|site| site.argument_kind() != ArgumentKind::Address).try_for_each(|site| self.one(site))
    }

    fn one(&mut self, reference: &Site<'_>) -> Result<(), Refusal> {
        let (model, module) = (self.model, self.variable.module);
        let gated = past_gates(reference);
        let site = &gated.site;
        let local = site.local().filter(|_| site.is_whole());
        let is_passed_on = Variable::given_at(model, module, site).is_some_and(|next| self.group.has(&next));
        if is_passed_on {
            self.done.passed_on.push(site.expr.span);
        } else if local.is_none() {
            let refuse = |Ordered { span, why }| self.draft.refusal(span, format!("its order reaches the plan: {why}"));
            order::ignores(model, module, site).map_err(refuse)?;
        }
        if local.is_none() && !is_passed_on && !takes_a_map(site) {
            self.take_values(reference, site);
            return Ok(());
        }
        if let Some(whole) = self.makes_the_map(site) {
            self.done.edits.extend(model.edit().unwrap(whole, site.expr));
        }
        self.done.edits.extend(gated.empties.iter().map(|empty| Edit::replace(empty.span, "{}")));
        local.map_or(Ok(()), |local| self.all_of(local))
    }

    /// The `{ for x in list : x.key => x }` around a site, where the map itself does as well.
    fn makes_the_map<'s>(&self, site: &Site<'s>) -> Option<&'s Expr> {
        let up = site.up()?;
        let for_ = up.expr.as_for()?;
        let is_plain = for_.condition.is_none() && for_.value.bare().as_name() == Some(&for_.head.value.name);
        let has_key = MapKey::of_loop_over(self.model, site).is_some_and(|own| own == *self.key);
        if is_plain && has_key && is_repeated_over(self.model, &up) { Some(up.expr) } else { None }
    }

    /// For a reader that needs a list, in whatever order.
    fn take_values(&mut self, reference: &Site<'_>, gated: &Site<'_>) {
        let (edit, expr) = (self.model.edit(), reference.expr);
        let is_guarded = reference.ancestors().any(|above| {
            let ExprKind::Conditional(parts) = &above.kind else { return false };
            !parts[0].span.contains(expr.span)
                && parts[0].any(Expr::is_null)
                && parts[0].any(|part| self.model.same_code(part, expr))
        });
        if self.may_be_null && !is_guarded {
            let list = edit.text(expr);
            self.done.edits.push(edit.replace(expr, &format!("{list} == null ? null : values({list})")));
            return;
        }
        let is_text =
            |name: &str| self.variable.element_type(self.model).field(name).is_some_and(|it| it.ty == Type::String);
        if let Some(whole @ Expr { kind: ExprKind::Splat(splat), .. }) = gated.parent()
            && splat.source.span == expr.span
            && let Some(read) = splat.each.as_member().filter(|read| matches!(read.base.kind, ExprKind::Element))
            && self.key.attribute().is_some_and(|name| name == read.name && is_text(name))
        {
            self.done.edits.push(Edit::replace(whole.span, format!("keys({})", edit.text(expr))));
        } else {
            self.done.edits.extend(edit.call("values", expr));
        }
    }
}

fn takes_a_map(site: &Site<'_>) -> bool {
    let Some(parent) = site.parent() else { return site.is_in_for_each() };
    match &parent.kind {
        ExprKind::For(for_) => for_.head.collection.span == site.expr.span,
        ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, sides) => sides.iter().any(Expr::is_null),
        _ => parent.args_of("length").is_some(),
    }
}
