//! Takes the key's attribute out of the elements, where every reader can have it from the key instead.
//!
//! It stays where an element is used whole, or is read apart from its key.

use super::group::{Group, Variable, carriers, past_gates};
use super::key::MapKey;
use crate::edit::Edit;
use crate::project::ModuleId;
use crate::refactor::loops::element_uses;
use crate::semantic::{Hop, Model, attribute_read, definition, iterated_block};
use crate::source::Span;
use crate::syntax::{Binder, Expr, ExprKind, For, Site};
use crate::terraform::ArgumentKind;
use crate::value::Type;

/// How many filtering loops a map is followed through. With locals between them, they may form a cycle.
const MAX_DEPTH: usize = 8;

/// `None` if the attribute has to stay.
pub fn edits(model: &Model<'_>, group: &Group, key: &MapKey) -> Option<Vec<Edit>> {
    let mut slimmer = Slimmer { model, group, attribute: key.attribute()?, edits: Vec::new() };
    for variable in &group.variables {
        let element = variable.element_type(model);
        let field = element.field(slimmer.attribute)?;
        if field.ty != Type::String || field.optional.is_some() || element.parts().count() == 1 {
            return None;
        }
        slimmer.remove_from(variable.slot().child(Hop::Element).written_fields(model)?);
        for site in carriers(model, variable.module, &variable.symbol()) {
            slimmer.map(variable.module, &site, MAX_DEPTH)?;
        }
        let callers = model.project.callers(variable.module);
        let given = callers.iter().filter_map(|caller| caller.arguments.value(&variable.name));
        for value in given.chain(variable.slot().written_default(model)) {
            slimmer.given(value, MAX_DEPTH);
        }
    }
    Some(slimmer.edits)
}

struct Slimmer<'s, 'a> {
    model: &'s Model<'a>,
    group: &'s Group,
    attribute: &'s str,
    edits: Vec<Edit>,
}

impl Slimmer<'_, '_> {
    /// A computed element keeps the attribute, and the variable's type drops it.
    fn given(&mut self, value: &Expr, depth: usize) {
        let value = value.bare();
        match &value.kind {
            ExprKind::Object(items) => items.iter().for_each(|item| self.remove_from(&item.value)),
            ExprKind::For(for_) => self.remove_from(&for_.value),
            ExprKind::Conditional(parts) => parts[1..].iter().for_each(|branch| self.given(branch, depth)),
            // No local is an argument as it stands unless it has become a map for that.
            _ if depth > 0 && definition(self.model, value).span != value.span => {
                self.given(definition(self.model, value), depth - 1)
            }
            _ => {}
        }
    }

    fn remove_from(&mut self, object: &Expr) {
        let Some(items) = object.as_object() else { return };
        let Some(at) = items.iter().position(|item| item.key.as_str() == Some(self.attribute)) else { return };
        let (model, span) = (self.model, items[at].span());
        let is_json = model.project.is_json(span.file);
        let shares_line = |gap: Span| is_json || !model.text(gap).contains('\n');
        let previous = at.checked_sub(1).map(|before| items[before].span());
        self.edits.push(match (previous, items.get(at + 1)) {
            (None, None) if model.project.document(span.file).comments_in(object.span).is_empty() => {
                Edit::replace(object.span, "{}")
            }
            (_, Some(next)) if shares_line(span.until(next.span())) => Edit::delete(span.before().until(next.span())),
            (Some(previous), None) if shares_line(previous.until(span)) => Edit::delete(previous.after().to(span)),
            _ => model.edit().remove(span),
        });
    }

    /// The expression at `site` is a map of elements under their own keys.
    fn map(&mut self, module: ModuleId, site: &Site<'_>, depth: usize) -> Option<()> {
        let model = self.model;
        let Some(up) = site.up() else {
            if site.is_in_for_each() {
                return self.repeated(site);
            }
            let is_passed_on = Variable::given_at(model, module, site).is_some_and(|next| self.group.has(&next));
            return (is_passed_on || site.local().is_some() || site.argument_kind() == ArgumentKind::Address)
                .then_some(());
        };
        match &up.expr.kind {
            ExprKind::For(for_) if for_.head.collection.span == site.expr.span => self.looped(module, &up, for_, depth),
            ExprKind::Binary(..) => Some(()),
            ExprKind::Index(base, _) if base.span == site.expr.span => self.other_attribute(up.expr),
            ExprKind::Call(call) => match (call.name(), up.parent().map(|parent| &parent.kind)) {
                ("length" | "keys", _) => Some(()),
                ("values", Some(ExprKind::Splat(splat))) => self.other_attribute(splat.each.root()),
                _ => None,
            },
            _ => None,
        }
    }

    fn other_attribute(&self, element: &Expr) -> Option<()> {
        attribute_read(self.model, element).filter(|(_, name)| *name != self.attribute).map(drop)
    }

    /// The map is the `for_each` of a block.
    fn repeated(&mut self, site: &Site<'_>) -> Option<()> {
        let (model, block) = (self.model, *site.blocks.last()?);
        let iterator = block.iterator().unwrap_or("each");
        for name in block.body.find_all(|expr| expr.as_name() == Some(iterator)) {
            if iterated_block(model, name).is_none_or(|own| own.span != block.span) {
                continue;
            }
            let (part, which) = attribute_read(model, name)?;
            if which == "value" {
                let (read, attribute) = attribute_read(model, part)?;
                if attribute == self.attribute {
                    self.edits.push(Edit::replace(read.span, format!("{iterator}.key")));
                }
            }
        }
        Some(())
    }

    fn looped(&mut self, module: ModuleId, site: &Site<'_>, for_: &For, depth: usize) -> Option<()> {
        let (model, element, key_attribute) = (self.model, &for_.head.value, self.attribute);
        let key = match &for_.head.key {
            Some(key) => key.name.to_string(),
            None => model.edit().fresh_name(self.attribute, site.expr),
        };
        let is_the_key = |expr: &Expr| {
            expr.as_member().is_some_and(|it| it.name == key_attribute && it.base.as_name() == Some(&element.name))
        };
        let mut reads_key = false;
        for used in element_uses(model, for_) {
            if used.expr.span == for_.value.bare().span
                && !for_.groups
                && for_.key.as_ref().is_some_and(|it| is_the_key(it.bare()))
            {
                self.filtered(module, site, depth.checked_sub(1)?)?;
                continue;
            }
            let (read, attribute) = attribute_read(model, used.expr)?;
            if attribute != self.attribute {
                continue;
            }
            let is_hidden = used
                .binder(&key)
                .is_some_and(|binder| !matches!(binder, Binder::LoopKey(head) if head.value.span == element.span));
            if is_hidden {
                return None;
            }
            reads_key = true;
            let whole = model.site(read.span)?.outermost();
            let is_loop_key = for_.key.as_ref().is_some_and(|own| own.span == whole.expr.span);
            self.edits.push(model.edit().replace(if is_loop_key { whole.expr } else { read }, &key));
        }
        if reads_key && for_.head.key.is_none() {
            self.edits.push(Edit::before(element.span, format!("{key}, ")));
        }
        Some(())
    }

    /// The loop at `site` passes some elements on under their own keys.
    fn filtered(&mut self, module: ModuleId, site: &Site<'_>, depth: usize) -> Option<()> {
        let site = past_gates(site).site;
        match site.local().filter(|_| site.is_whole()) {
            Some(local) => {
                carriers(self.model, module, &local).iter().try_for_each(|reader| self.map(module, reader, depth))
            }
            None => self.map(module, &site, depth),
        }
    }
}
