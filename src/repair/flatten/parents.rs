//! The outer loop: what the block repeats over today, and where its body reads that.

use crate::edit::{plural, singular};
use crate::repair::keys::Key;
use crate::semantic::{Model, counted_over, definition, each_uses, shape_of};
use crate::syntax::{Block, Expr, ExprKind, For, Precedence, is_identifier};
use crate::value::Shape;

/// How the loop over the parents is written, and what tells one parent from another.
pub struct Parents<'a> {
    pub collection: &'a Expr,
    /// The loop's own key variable, if the new loop needs one.
    pub key_variable: Option<String>,
    pub variable: String,
    /// The condition of the old loop.
    pub filter: Option<String>,
    /// What `each.key` was.
    pub old_key: String,
    /// The attribute that the old key was read from, if it was.
    pub old_key_attribute: Option<&'a str>,
    /// Set where the old key is only a position, so that attributes name the parent.
    pub identity: Option<Key>,
}

impl Parents<'_> {
    /// The name of the column for the old key.
    pub fn key_name(&self) -> String {
        if is_identifier(&self.old_key) { self.old_key.clone() } else { format!("{}_key", self.variable) }
    }
}

/// The parents of a `for_each`, with the loop that makes it taken over where that only keys them.
///
/// Where each parent is nothing but its list of children, `child` is a word for one of those.
pub fn keyed_parents<'a>(model: &Model<'a>, for_each: &'a Expr, child: Option<&str>) -> Option<Parents<'a>> {
    let is_passed_on = |for_: &&For| !for_.groups && for_.value.as_name() == Some(&for_.head.value.name);
    let Some((for_, key)) =
        definition(model, for_each).as_for().filter(is_passed_on).and_then(|for_| Some((for_, for_.key.as_ref()?)))
    else {
        return Some(map_parents(model, for_each, child));
    };
    let key_variable = for_.head.key.as_ref().map(|name| name.name.to_string());
    let lists = model.values(&for_.head.collection);
    let is_position = key_variable.is_some()
        && key.bare().as_name() == key_variable.as_deref()
        && shape_of(model, &for_.head.collection) == Shape::Sequence;
    let element = model.open_values(&for_.head.collection).first()?.ty().element();
    Some(Parents {
        collection: &for_.head.collection,
        key_variable,
        variable: for_.head.value.name.to_string(),
        filter: for_.condition.as_ref().map(|condition| model.edit().text(condition)),
        old_key_attribute: if let ExprKind::Attr(_, step, _) = &key.bare().kind { Some(step) } else { None },
        old_key: model.edit().text(key.bare()),
        identity: if is_position { Some(Key::choose(&lists, &element)?) } else { None },
    })
}

/// The parents in a map that is iterated as it is.
fn map_parents<'a>(model: &Model<'_>, map: &'a Expr, child: Option<&str>) -> Parents<'a> {
    let owner = model.edit().element_name(map, map);
    let members = child
        .map(plural)
        .filter(|name| is_identifier(name) && singular(name) != owner && !matches!(name.as_str(), "this" | "names"));
    let (key, variable) = if child.is_some() {
        (owner, members.unwrap_or_else(|| "members".to_owned()))
    } else {
        (format!("{owner}_key"), owner)
    };
    Parents {
        collection: map,
        key_variable: Some(key.clone()),
        variable,
        filter: None,
        old_key: key,
        old_key_attribute: None,
        identity: None,
    }
}

/// The parents of `count = length(list)`. Their attributes tell them apart, or else their positions.
pub fn counted_parents<'a>(model: &Model<'a>, block: &'a Block, count: &'a Expr) -> Option<Parents<'a>> {
    let collection = counted_over(model, block)?;
    let filter = match &definition(model, count).kind {
        ExprKind::Conditional(parts) if parts[2].as_number() == Some(0.0) => Some(model.edit().text(&parts[0])),
        ExprKind::Conditional(parts) => Some(format!("!{}", model.edit().operand(&parts[0], Precedence::Unary))),
        _ => None,
    };
    let variable = model.edit().element_name(collection, count);
    let element = model.open_values(collection).first()?.ty().element();
    let index = format!("{variable}_index");
    Some(Parents {
        collection,
        key_variable: Some(index.clone()),
        variable,
        filter,
        old_key: index,
        old_key_attribute: None,
        identity: Key::choose(&model.values(collection), &element),
    })
}

/// Each place where a block's body reads its parent.
pub fn parent_uses<'a>(model: &Model<'_>, block: &'a Block, parents: &Parents<'_>) -> Vec<&'a Expr> {
    if block.count().is_none() {
        return each_uses(model, block, "value");
    }
    block.body.find_all(|expr| indexed_list(expr).is_some_and(|list| model.same_code(list, parents.collection)))
}

/// Each place where it reads the parent's key, or its position for anything but to find it.
pub fn key_uses<'a>(model: &Model<'_>, block: &'a Block, parents: &Parents<'_>) -> Vec<&'a Expr> {
    if block.count().is_none() {
        return each_uses(model, block, "key");
    }
    let lookups = parent_uses(model, block, parents);
    block.body.find_all(|expr| expr.is_count_index() && !lookups.iter().any(|lookup| lookup.span.contains(expr.span)))
}

/// The `list` of `list[count.index]` or `element(list, count.index)`.
pub fn indexed_list(expr: &Expr) -> Option<&Expr> {
    match (&expr.kind, expr.args_of("element")) {
        (ExprKind::Index(list, at), _) if at.bare().is_count_index() => Some(list),
        (_, Some([list, at])) if at.bare().is_count_index() => Some(list),
        _ => None,
    }
}
