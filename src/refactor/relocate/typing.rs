//! The type to declare for a value that becomes a variable. A variable converts its value, which must not show.

use crate::edit::key_text;
use crate::project::Module;
use crate::semantic::Model;
use crate::syntax::{BinaryOp, Expr, ExprKind, Site, is_identifier, parse_expr};
use crate::terraform::{ArgumentKind, Symbol};
use crate::value::{Field, Shape, Type};

/// How many locals a value is followed through. They may form a cycle.
const MAX_DEPTH: usize = 8;

/// What declared types alone tell of some code in a module.
pub fn type_in(model: &Model<'_>, module: &Module, code: &str) -> Type {
    let Ok(expr) = parse_expr(code) else { return Type::Unknown };
    model.evaluation.ask(&model.evaluation.open[module.id.index()], &expr).0.value.ty()
}

/// The narrowest type that lets every reader at `sites` do what it does today.
pub fn declaration(model: &Model<'_>, home: &Module, ty: &Type, sites: &[Site<'_>]) -> String {
    let is_record =
        sites.iter().any(|site| site.parent().is_some_and(|parent| matches!(parent.kind, ExprKind::Attr(..))));
    // One string is the same whatever it is taken from.
    let takes_a_primitive = |site: &Site<'_>| {
        ty.element().shape() == Shape::Primitive
            && site.parent().and_then(Expr::as_keyed_read).is_some_and(|(base, _)| base.span == site.expr.span)
    };
    let ty = if !sites.iter().all(|site| takes_a_primitive(site) || is_blind(model, home, site)) {
        ty.clone()
    } else if is_record && matches!(ty, Type::Object(_)) {
        ty.map_parts(loosened).unwrap_or(Type::Unknown)
    } else {
        loosened(ty)
    };
    written(&ty).unwrap_or_else(|| "any".to_owned())
}

/// With lists for tuples and maps for objects, wherever no element would be converted.
pub fn loosened(ty: &Type) -> Type {
    // The objects of a collection are records, whatever they hold.
    let part = |part: &Type| match (ty, part) {
        (Type::Object(_), _) => loosened(part),
        (_, Type::Object(_)) => part.map_parts(loosened).unwrap_or(Type::Unknown),
        _ => loosened(part),
    };
    let Some(ty) = ty.map_parts(part) else { return ty.clone() };
    let element = ty.element();
    let is_uniform = element.is_exact() && !element.has_any() && ty.parts().all(|part| *part == element);
    match &ty {
        Type::Tuple(_) | Type::Sequence(_) if is_uniform => Type::list(element),
        Type::Mapping(_) if is_uniform => Type::map(element),
        Type::Object(fields)
            if is_uniform && (element == Type::String || fields.len() > 1 && element.shape() != Shape::Primitive) =>
        {
            Type::map(element)
        }
        _ => ty,
    }
}

/// `None` where nothing but `any` would do. Within a collection that would unify the elements.
fn written(ty: &Type) -> Option<String> {
    let around = |kind: &str, element: &Type| {
        written(element)
            .filter(|_| element.is_exact() && !element.has_any())
            .map(|element| format!("{kind}({element})"))
    };
    match ty {
        Type::Bool | Type::Number | Type::String => Some(ty.to_string()),
        Type::List(element) => around("list", element),
        Type::Set(element) => around("set", element),
        Type::Map(element) => around("map", element),
        Type::Object(fields) if !fields.is_empty() && fields.iter().all(|field| is_identifier(&field.name)) => {
            let line = |Field { name, ty, .. }: &Field| Some(format!("{} = {}\n", key_text(name), written(ty)?));
            Some(format!("object({{\n{}}})", fields.iter().map(line).collect::<Option<String>>()?))
        }
        _ => None,
    }
}

/// Whether it makes no difference at a site if a tuple is a list, or an object a map.
pub fn is_blind(model: &Model<'_>, home: &Module, site: &Site<'_>) -> bool {
    is_blind_within(model, home, site, MAX_DEPTH)
}

fn is_blind_within(model: &Model<'_>, home: &Module, site: &Site<'_>, depth: usize) -> bool {
    for above in site.ancestors() {
        match &above.kind {
            ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, sides) if !sides.iter().any(Expr::is_null) => {
                return sides
                    .iter()
                    .any(|side| side.as_str().is_some() || side.as_number().is_some() || side.as_bool().is_some());
            }
            ExprKind::Template(_) if above.as_wrapped().is_none() => return true,
            ExprKind::Call(call) if matches!(call.name(), "length" | "join" | "jsonencode" | "yamlencode") => {
                return true;
            }
            _ => {}
        }
    }
    let (Some(symbol), Some(block)) = (site.declaration(), site.blocks.first()) else { return false };
    if let Symbol::Local(_) = symbol {
        let readers = model.mentions(home.id, &symbol);
        return depth > 0 && readers.iter().all(|reader| is_blind_within(model, home, reader, depth - 1));
    }
    // What repeats a block hands its elements to any of the block's arguments.
    let is_reached = |name: &str| site.argument_kind() == ArgumentKind::Repetition || site.attribute.key.name == name;
    let mut reached = block.body.attributes.iter().map(|argument| &argument.key.name).filter(|name| is_reached(name));
    if let Some(callee) = model.project.callee_named(home.id, &symbol) {
        return reached.all(|name| model.evaluation.declared(callee.id, name).is_none_or(|it| !it.ty.has_any()));
    }
    let Some(schema) = home.schema_of(block) else { return false };
    let takes_any = |name: &str| schema.attributes.get(name).is_some_and(|attribute| attribute.ty.has_any());
    let has_flat_elements = site.is_whole() && site.is_in_for_each() && {
        model.open_values(site.expr).iter().all(|value| value.ty().element().shape() == Shape::Primitive)
    };
    has_flat_elements || !reached.any(|name| takes_any(name))
}
