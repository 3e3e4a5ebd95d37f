//! The inner loop: the children of one parent, and where the body wants one of them.

use super::parents::{Parents, indexed_list};
use crate::edit::singular;
use crate::repair::keys::Key;
use crate::semantic::{Model, attribute_read};
use crate::syntax::{Expr, is_identifier};
use crate::terraform::Demand;
use crate::value::Shape;

/// How the loop over one parent's children is written.
pub struct Children<'a> {
    /// The part of `each.value` that holds them.
    pub expr: &'a Expr,
    pub path: Vec<&'a str>,
    pub variable: String,
    pub identity: Identity,
}

/// What tells one child of a parent from another.
pub enum Identity {
    /// Its key in a map, which the loop gives this name.
    MapKey(String),
    Attributes(Key),
    /// Its own text.
    Itself,
}

impl<'a> Children<'a> {
    pub fn new(
        model: &Model<'_>,
        expr: &'a Expr,
        path: Vec<&'a str>,
        parents: &Parents<'_>,
        for_each: &Expr,
    ) -> Option<Self> {
        let is_free = |name: &String| {
            is_identifier(name) && *name != parents.variable && Some(name) != parents.key_variable.as_ref()
        };
        let own_name = singular(path.last().copied().unwrap_or(&parents.variable));
        let variable =
            [&own_name, "member", "child"].iter().map(|hint| model.edit().fresh_name(hint, for_each)).find(is_free)?;

        let lists = model.values(expr);
        let filled = lists.iter().copied().find(|list| list.members().next().is_some());
        let ty = filled.or(model.all_values(expr).first().copied())?.ty();
        let identity = match ty.element().shape() {
            Shape::Sequence | Shape::Set => return None,
            _ if ty.shape() == Shape::Mapping => Identity::MapKey(format!("{variable}_key")),
            Shape::Mapping => Identity::Attributes(Key::choose(&lists, &ty.element())?),
            Shape::Primitive | Shape::Unknown => Identity::Itself,
        };
        Some(Self { expr, path, variable, identity })
    }
}

/// The attributes between the parent and `children`.
pub fn children_path(children: &Expr) -> Option<Vec<&str>> {
    if children.is_each_value() || indexed_list(children).is_some() {
        return Some(Vec::new());
    }
    let member = children.as_member().filter(|member| member.default.is_none_or(Expr::is_empty_literal))?;
    children_path(member.base).map(|path| [path, vec![member.name]].concat())
}

/// The expression that stands for one child, if this `each.value` leads to the children and no list is wanted there.
pub fn child_use<'a>(model: &Model<'a>, value: &'a Expr, path: &[&str]) -> Option<&'a Expr> {
    let children = path.iter().try_fold(value, |expr, step| {
        attribute_read(model, expr).filter(|(_, name)| name == step).map(|(read, _)| read)
    })?;
    let brackets = model.user(children).filter(|parent| parent.as_tuple().is_some_and(|elements| elements.len() == 1));
    brackets
        .filter(|brackets| model.demand(brackets) == Demand::One)
        .or(Some(children))
        .filter(|place| model.demand(place) != Demand::Many)
}
