//! Turns an argument into nested blocks, and nested blocks into an argument.

use super::nesting::is_list;
use super::reshape::is_blank;
use crate::edit::{Edit, Fix, attribute_step};
use crate::semantic::Model;
use crate::syntax::{Attribute, Block, Expr, ExprKind, is_identifier};
use crate::terraform::schema::BlockSchema;
use crate::value::{Shape, Type, Value};

/// Writes `name = value` as blocks that have this schema.
pub fn as_blocks(model: &Model<'_>, argument: &Attribute, schema: &BlockSchema) -> Option<Fix> {
    let (name, value) = (argument.key.name.as_str(), argument.value.bare());
    if value.as_tuple().is_some_and(<[_]>::is_empty) || value.is_null() {
        return Some(Fix::evident("remove it, since it makes no block", [model.edit().remove(argument.span())]));
    }
    if value.span == argument.value.span
        && let Some(edits) = as_body(model, value)
    {
        let equals = Edit::replace(argument.key.span.until(value.span), " ");
        return Some(Fix::evident("write it as a block", std::iter::once(equals).chain(edits)));
    }
    let written_out =
        |object: &Expr| Some(format!("{name} {}", model.edit().text_with(object.span, &as_body(model, object)?)));
    if let Some(blocks) =
        value.as_tuple().and_then(|objects| objects.iter().map(written_out).collect::<Option<Vec<_>>>())
    {
        return Some(Fix::evident("write each as a block", [Edit::replace(argument.span(), blocks.join("\n\n"))]));
    }
    as_dynamic(model, argument, schema)
}

/// The edits that make an object literal the body of a block: bare names, `=`, and a line for each.
fn as_body(model: &Model<'_>, object: &Expr) -> Option<Vec<Edit>> {
    let items = object.as_object()?;
    let mut edits = Vec::new();
    let mut previous = object.span.head(1);
    let separate = |edits: &mut Vec<Edit>, gap: crate::source::Span| {
        let text = model.text(gap);
        if !text.contains('\n') && !items.is_empty() {
            edits.push(Edit::replace(gap, "\n"));
        } else if text.trim_start().starts_with(',') {
            edits.push(Edit::delete(gap.head(text.find(',').map_or(0, |at| at as u32 + 1))));
        }
    };
    for item in items {
        let name = item.key.as_str().filter(|name| is_identifier(name))?;
        separate(&mut edits, previous.until(item.key.span));
        if model.text(item.key.span) != name || !model.text(item.key.span.until(item.value.span)).contains('=') {
            edits.push(Edit::replace(item.key.span.before().until(item.value.span), format!("{name} = ")));
        }
        previous = item.value.span;
    }
    separate(&mut edits, previous.until(object.span.tail(1)));
    Some(edits)
}

/// A `dynamic` block over the value, which passes on each attribute that its objects are seen or declared to have.
fn as_dynamic(model: &Model<'_>, argument: &Attribute, schema: &BlockSchema) -> Option<Fix> {
    let (name, value) = (argument.key.name.as_str(), argument.value.bare());
    let values: Vec<&Value> =
        model.all_values(value).into_iter().filter(|value| value.shape() != Shape::Unknown).collect();
    let are_lists = values.iter().all(|value| is_list(value));
    let objects: Vec<Type> = values
        .iter()
        .flat_map(|value| if are_lists { value.ty().parts().cloned().collect() } else { vec![value.ty()] })
        .collect();
    let mut objects: Vec<&Type> = objects.iter().filter(|ty| matches!(ty, Type::Object(_))).collect();
    objects.dedup();
    let is_known = |ty: &&Type| matches!(ty, Type::Object(fields) if fields.iter().all(|field| schema.names().any(|name| field.name == name)));
    if objects.is_empty() || !objects.iter().all(is_known) {
        return None;
    }
    let line = |attribute: &str| {
        let read = format!("{name}.value{}", attribute_step(attribute));
        match objects.iter().filter(|object| object.field(attribute).is_some()).count() {
            0 => None,
            count if count == objects.len() => Some(format!("{attribute} = {read}\n")),
            _ => Some(format!("{attribute} = try({read}, null)\n")),
        }
    };
    let lines: String = schema.names().filter_map(line).collect();
    let for_each = if are_lists { model.edit().text(value) } else { one_or_none(model, value) };
    let code = format!("dynamic \"{name}\" {{\nfor_each = {for_each}\n\ncontent {{\n{lines}}}\n}}");
    Some(Fix::plausible("make a block of each with `dynamic`", [Edit::replace(argument.span(), code)]))
}

/// The code for a list of `object`, which is empty if that is null.
fn one_or_none(model: &Model<'_>, object: &Expr) -> String {
    if let ExprKind::Conditional(parts) = &object.kind
        && let [condition, literal, nothing] = &**parts
        && literal.as_object().is_some()
        && nothing.is_null()
    {
        return format!("{} ? [{}] : []", model.edit().text(condition), model.edit().text(literal));
    }
    format!("{}[*]", model.edit().term(object))
}

/// Writes a block as an argument of this type.
pub fn as_argument(model: &Model<'_>, block: &Block, ty: &Type) -> Option<Fix> {
    if ty.shape() != Shape::Mapping && *ty != Type::Any {
        return None;
    }
    if block.kind.name != "dynamic" {
        let nested = block.body.blocks.iter().map(|nested| assignments(nested)).collect::<Option<Vec<_>>>()?;
        let edits = std::iter::once(Edit::after(block.kind.span, " =")).chain(nested.into_iter().flatten());
        return if block.labels.is_empty() { Some(Fix::evident("write it as an argument", edits)) } else { None };
    }
    let (name, iterator, for_each) = (&block.made_type().name, block.iterator()?, block.for_each()?.bare());
    let content = block.body.blocks_of("content").next().filter(|content| content.body.blocks.is_empty())?;
    // An empty `content` would give `{}` either way, and silently drop what the block is repeated over.
    if content.body.attributes.is_empty() {
        return None;
    }
    let code =
        match (content.body.value("key").or(content.body.value("name")), content.body.value("value"), &for_each.kind) {
            (Some(key), Some(value), _)
                if key.bare().is_path(iterator, "key") && value.bare().is_path(iterator, "value") =>
            {
                model.edit().text(for_each)
            }
            (.., ExprKind::Conditional(parts)) if !content.body.any(|part| part.as_name() == Some(iterator)) => {
                let entries = model.text(content.kind.span.until(content.span.after())).trim_start();
                let condition = model.edit().text(&parts[0]);
                match (parts[1].as_tuple()?.len(), is_blank(&parts[1]), is_blank(&parts[2])) {
                    (1, _, true) => format!("{condition} ? {entries} : {{}}"),
                    (_, true, false) if parts[2].as_tuple()?.len() == 1 => format!("{condition} ? {{}} : {entries}"),
                    _ => return None,
                }
            }
            _ => return None,
        };
    Some(Fix::plausible("write it as an argument", [Edit::replace(block.span, format!("{name} = {code}"))]))
}

/// The `=` that a block and those within it need to be an object.
fn assignments(block: &Block) -> Option<Vec<Edit>> {
    if !block.labels.is_empty() {
        return None;
    }
    let mut edits = vec![Edit::after(block.kind.span, " =")];
    for nested in &block.body.blocks {
        edits.extend(assignments(nested)?);
    }
    Some(edits)
}
