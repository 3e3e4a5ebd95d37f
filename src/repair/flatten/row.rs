//! The rows of the flattened list, which get a column for all that the new key and the body read.

use super::children::{Children, Identity, child_use};
use super::parents::{Parents, key_uses, parent_uses};
use crate::edit::{Edit, attribute_step};
use crate::repair::defaults::allows_absence;
use crate::semantic::{Model, attribute_read};
use crate::syntax::{Block, Expr};

/// An element of the flattened list.
#[derive(Default)]
pub struct Row(pub Vec<Column>);

pub struct Column {
    pub name: String,
    pub code: String,
}

impl Row {
    /// The step that reads `code` from a row, which gains an attribute for it if need be.
    fn column(&mut self, hint: &str, code: &str) -> String {
        if let Some(column) = self.0.iter().find(|column| column.code == code) {
            return attribute_step(&column.name);
        }
        let mut names = std::iter::once(hint.to_owned()).chain((2..).map(|number| format!("{hint}_{number}")));
        let name = names.find(|name| self.0.iter().all(|column| column.name != *name)).unwrap_or_default();
        let step = attribute_step(&name);
        self.0.push(Column { name, code: code.to_owned() });
        step
    }
}

/// Adds what makes up the new key to the row, and gives the steps that read those parts from it.
pub fn key_columns(row: &mut Row, parents: &Parents<'_>, children: &Children<'_>) -> Vec<String> {
    let mut steps = Vec::new();
    if let Some(key) = &parents.identity {
        for (name, code) in key.attributes.iter().zip(key.parts(&parents.variable)) {
            steps.push(row.column(name, &code));
        }
    } else {
        let name = parents.old_key_attribute.map_or_else(|| parents.key_name(), str::to_owned);
        steps.push(row.column(&name, &parents.old_key));
    }
    if let Identity::MapKey(key) = &children.identity {
        steps.push(row.column(key, key));
    }
    let child = row.column(&children.variable, &children.variable);
    match &children.identity {
        Identity::MapKey(_) => {}
        Identity::Attributes(key) => steps.extend(key.parts(&child)),
        Identity::Itself => steps.push(child),
    }
    steps
}

/// Makes each `each.key` and `each.value` in the block read from a row, which gains the columns for that.
pub fn rewritten_body<'a>(
    model: &Model<'a>,
    block: &'a Block,
    row: &mut Row,
    parents: &Parents<'_>,
    children: &Children<'_>,
) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut read_column = |place: &Expr, name: &str, code: &str| {
        edits.push(Edit::replace(place.span, format!("each.value{}", row.column(name, code))));
    };
    let of_parent = |name: &str| parents.variable.clone() + &attribute_step(name);
    for key in key_uses(model, block, parents) {
        match attribute_read(model, key) {
            Some((read, name)) => read_column(read, name, &of_parent(name)),
            None => read_column(key, &parents.key_name(), &parents.old_key),
        }
    }
    for value in parent_uses(model, block, parents) {
        if let Some(place) = child_use(model, value, &children.path) {
            read_column(place, &children.variable, &children.variable);
        } else if let Some((read, name)) = attribute_read(model, value)
            && read.base().is_some()
            && !allows_absence(model, read)
        {
            read_column(read, name, &of_parent(name));
        } else {
            read_column(value, &parents.variable, &parents.variable);
        }
    }
    edits
}
