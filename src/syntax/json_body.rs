//! Gives JSON the structure of native syntax, following a description of the expected blocks.

use std::sync::Arc;

use super::mask::Input;
use super::tree::{Attribute, Block, Body, Expr, ExprKind, Ident, Item};
use super::{Failure, fragment, json};

/// JSON does not tell blocks from attributes, or code from text; the language that uses it does.
pub trait JsonSchema {
    /// How to read the property `name` within blocks of these types, outermost first.
    fn property(&self, enclosing: &[&str], name: &str) -> JsonProperty;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum JsonProperty {
    Block {
        labels: usize,
    },
    /// An attribute whose strings are plain text.
    Literal,
    /// An attribute whose strings are templates.
    Template,
    /// An attribute whose strings hold expressions.
    Code,
}

pub struct JsonBody<'a> {
    pub text: &'a str,
    pub schema: &'a dyn JsonSchema,
}

impl JsonBody<'_> {
    pub fn body(&self, enclosing: &[&str], object: &Expr) -> Result<Body, Failure> {
        let (mut attributes, mut blocks) = (Vec::new(), Vec::new());
        for (key, value) in properties(object)?.filter(|(key, _)| key.name != "//") {
            match self.schema.property(enclosing, &key.name) {
                JsonProperty::Block { labels } => {
                    self.blocks(enclosing, &key, Vec::new(), labels, value, &mut blocks)?
                }
                strings => attributes.push(Attribute { key, value: self.value(value, strings)? }),
            }
        }
        Ok(Body { attributes: attributes.into(), blocks: blocks.into() })
    }

    fn blocks(
        &self,
        enclosing: &[&str],
        kind: &Ident,
        labels: Vec<Ident>,
        wanted: usize,
        value: &Expr,
        out: &mut Vec<Arc<Block>>,
    ) -> Result<(), Failure> {
        if let Some(elements) = value.as_tuple() {
            return elements
                .iter()
                .try_for_each(|element| self.blocks(enclosing, kind, labels.clone(), wanted, element, out));
        }
        if value.is_null() {
            return Ok(());
        }
        if labels.len() < wanted {
            return properties(value)?.try_for_each(|(label, value)| {
                self.blocks(enclosing, kind, labels.iter().cloned().chain([label]).collect(), wanted, value, out)
            });
        }
        let span = labels.last().unwrap_or(kind).span.to(value.span);
        out.push(Arc::new(Block {
            kind: *kind,
            labels: labels.into(),
            body: self.body(&[enclosing, &[&kind.name]].concat(), value)?,
            span,
        }));
        Ok(())
    }

    fn value(&self, value: &Expr, strings: JsonProperty) -> Result<Expr, Failure> {
        let kind = match &value.kind {
            ExprKind::Tuple(elements) => {
                ExprKind::Tuple(elements.iter().map(|element| self.value(element, strings)).collect::<Result<_, _>>()?)
            }
            ExprKind::Object(items) => {
                let keys = if strings == JsonProperty::Code { JsonProperty::Literal } else { strings };
                let item = |item: &Item| -> Result<Item, Failure> {
                    Ok(Item { key: self.value(&item.key, keys)?, value: self.value(&item.value, strings)? })
                };
                ExprKind::Object(items.iter().map(item).collect::<Result<_, _>>()?)
            }
            ExprKind::String(text) if strings != JsonProperty::Literal => {
                let input = if strings == JsonProperty::Code && !text.starts_with("${") {
                    Input::Expression
                } else {
                    Input::Template
                };
                let code = fragment(text, input, value.span.file, Some(&json::offsets(self.text, value.span)))
                    .map_err(|failure| Failure { offset: value.span.start as usize, ..failure })?;
                if input == Input::Expression {
                    return Ok(code);
                }
                code.kind
            }
            other => other.clone(),
        };
        Ok(Expr::new(value.span, kind))
    }
}

fn properties(object: &Expr) -> Result<impl Iterator<Item = (Ident, &Expr)>, Failure> {
    let items = object.as_object().ok_or_else(|| Failure::new(object.span.start as usize, "expected a JSON object"))?;
    Ok(items
        .iter()
        .filter_map(|item| Some((Ident { name: item.key.as_str()?.into(), span: item.key.span }, &item.value))))
}
