//! Whether the order of a list can reach the plan. A map has its elements in the order of their keys.

use super::group::Variable;
use crate::project::ModuleId;
use crate::semantic::Model;
use crate::source::Span;
use crate::syntax::{BinaryOp, Expr, ExprKind, For, Site};
use crate::terraform::schema::{BlockSchema, Nesting};
use crate::terraform::{ArgumentKind, Symbol};
use crate::value::Shape;

/// How many locals and variables a list is followed through. They may form a cycle.
const MAX_DEPTH: usize = 12;

/// The place at which order may count, and why.
pub struct Ordered {
    pub span: Span,
    pub why: String,
}

/// Checks that the list at a site could be shuffled to no effect.
pub fn ignores(model: &Model<'_>, module: ModuleId, site: &Site<'_>) -> Result<(), Ordered> {
    Walk { model, module, depth: MAX_DEPTH }.list(site)
}

#[derive(Clone, Copy)]
struct Walk<'m, 'a> {
    model: &'m Model<'a>,
    module: ModuleId,
    depth: usize,
}

impl Walk<'_, '_> {
    fn list(self, site: &Site<'_>) -> Result<(), Ordered> {
        let site = site.outermost();
        let ordered = |why: &str| Err(Ordered { span: site.expr.span, why: why.to_owned() });
        if site.attribute.key.name == "error_message" {
            return Ok(());
        }
        let Some(up) = site.up() else { return self.argument(&site) };
        let is_first = |args: &[Expr]| args.first().is_some_and(|first| first.span == site.expr.span);
        match &up.expr.kind {
            ExprKind::Call(call) if call.expands => match call.name() {
                "max" | "min" | "setunion" | "setintersection" => Ok(()),
                "concat" => self.list(&up),
                name => ordered(&format!("`{name}` takes the elements in order")),
            },
            ExprKind::Call(call) => match call.name() {
                "length" | "toset" | "alltrue" | "anytrue" | "sum" | "sort" | "one" | "can" | "setunion"
                | "setintersection" | "setsubtract" => Ok(()),
                "contains" if is_first(&call.args) => Ok(()),
                "concat" | "flatten" | "distinct" | "compact" | "tolist" | "reverse" | "try" | "coalesce"
                | "coalescelist" | "sensitive" | "nonsensitive" | "setproduct" => self.list(&up),
                "element" | "slice" | "index" => ordered("this reads an element by its position"),
                name => ordered(&format!("`{name}` takes the elements in order")),
            },
            ExprKind::For(for_) if for_.head.collection.span == site.expr.span => match for_.key {
                _ if reads_position(for_) => ordered("this loop reads each element's position"),
                Some(_) if for_.groups => ordered("this loop groups the elements in order"),
                Some(_) => Ok(()),
                None => self.list(&up),
            },
            ExprKind::For(_) | ExprKind::Tuple(_) if is_flattened(&up) => self.list(&up),
            ExprKind::Splat(_) | ExprKind::Conditional(_) => self.list(&up),
            ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, sides)
                if sides.iter().any(|side| side.is_null() || side.bare().is_empty_literal()) =>
            {
                Ok(())
            }
            ExprKind::Index(..) => ordered("this reads an element by its position"),
            ExprKind::Template(_) => ordered("this template writes the elements in order"),
            _ => ordered("this keeps the list within another value, whose readers may rely on its order"),
        }
    }

    /// The list is all of an argument.
    fn argument(self, site: &Site<'_>) -> Result<(), Ordered> {
        let (model, name) = (self.model, &site.attribute.key.name);
        let ordered = |why: String| Err(Ordered { span: site.expr.span, why });
        if let Some(local) = site.local() {
            return self.readers(self.module, &local, site);
        }
        if let Some(variable) = Variable::given_at(model, self.module, site) {
            return match variable.slot().ty(model).map(|ty| ty.shape()) {
                Some(Shape::Set) => Ok(()),
                _ => self.readers(variable.module, &variable.symbol(), site),
            };
        }
        match site.declaration() {
            Some(output @ Symbol::Output(_)) => return ordered(format!("{output} gives the elements in order")),
            Some(call @ Symbol::Call(_)) => {
                return ordered(format!("{call} gets the list, and its module is out of sight"));
            }
            _ => {}
        }
        let is_dynamic = site.is_in_for_each() && site.blocks.len() > 1;
        let what = match site.blocks.last().and_then(|block| block.label(0)) {
            Some(label) if is_dynamic => format!("the `{label}` blocks"),
            _ => format!("the elements of `{name}`"),
        };
        let home = model.project.module(self.module);
        let Some(schema) = site.blocks.first().and_then(|block| home.schema_of(block)) else {
            return ordered(format!("no provider schema tells whether {what} have an order"));
        };
        let nested = site.blocks.iter().skip(1).filter(|block| block.kind.name != "content");
        let mut path: Vec<&str> =
            nested.map(|block| block.iterator().and(block.label(0)).unwrap_or(&block.kind.name)).collect();
        if is_dynamic {
            let block = site.blocks[site.blocks.len() - 1];
            if block.iterator().is_some_and(|iterator| block.body.any(|part| part.is_path(iterator, "key"))) {
                return ordered(format!("{what} read their positions"));
            }
        } else if site.argument_kind() == ArgumentKind::Value {
            path.push(name);
        }
        if is_unordered(&schema, &path) { Ok(()) } else { ordered(format!("{what} have an order")) }
    }

    fn readers(self, module: ModuleId, symbol: &Symbol, from: &Site<'_>) -> Result<(), Ordered> {
        let Some(depth) = self.depth.checked_sub(1) else {
            return Err(Ordered { span: from.expr.span, why: "the list is passed on too far to follow".into() });
        };
        self.model.mentions(module, symbol).iter().try_for_each(|site| Self { module, depth, ..self }.list(site))
    }
}

fn reads_position(for_: &For) -> bool {
    let mut parts = for_.key.iter().chain([&for_.value]).chain(&for_.condition);
    for_.head.key.as_ref().is_some_and(|index| parts.any(|part| !part.uses_of(&index.name).is_empty()))
}

/// Whether the list at a site is a part, at any depth, of the argument of a `flatten`.
fn is_flattened(site: &Site<'_>) -> bool {
    let is_list = |expr: &Expr| match &expr.kind {
        ExprKind::For(for_) => for_.key.is_none(),
        other => matches!(other, ExprKind::Tuple(_) | ExprKind::Paren(_)),
    };
    is_list(site.expr)
        && site.ancestors().find(|above| !is_list(above)).is_some_and(|above| above.args_of("flatten").is_some())
}

/// Whether the blocks or the attribute at a path are a set, or at most one.
fn is_unordered(schema: &BlockSchema, path: &[&str]) -> bool {
    let Some((name, rest)) = path.split_first() else { return false };
    match (schema.blocks.get(*name), schema.attributes.get(*name)) {
        (Some(block), _) if rest.is_empty() => block.nesting == Some(Nesting::Set) || block.max_items == Some(1),
        (Some(block), _) => is_unordered(&block.body, rest),
        (None, Some(attribute)) if rest.is_empty() => attribute.ty.shape() == Shape::Set,
        (None, Some(attribute)) => attribute.nested.as_ref().is_some_and(|nested| is_unordered(&nested.body, rest)),
        (None, None) => false,
    }
}
