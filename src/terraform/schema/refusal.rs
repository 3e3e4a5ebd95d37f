//! What one exact schema refuses in a block as it is written, and in a path into its value.
//!
//! This serves `migrate`, which must miss nothing. `eval/structure.rs` serves `check`, which must raise no false alarm.

use std::fmt::{self, Display, Formatter};

use super::block::{BlockSchema, Nesting};
use crate::source::Span;
use crate::syntax::{Block, Expr, ExprKind, Name};
use crate::terraform::{ArgumentKind, BlockKind};
use crate::value::Shape;

#[derive(Debug)]
pub struct Refusal {
    pub span: Span,
    /// The argument, block or attribute.
    pub name: Name,
    pub reason: Reason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    UnknownType,
    UnknownArgument,
    UnknownBlock,
    ReadOnly,
    Missing,
    ArgumentForBlock,
    BlockForArgument,
    TooManyBlocks {
        most: u32,
    },
    WrongShape {
        wanted: Shape,
    },
    UnknownAttribute,
    IndexIntoSet,
    /// `.name` of a list or set of objects.
    AttributeOfCollection,
}

/// What the check needs to know beside the block.
pub struct Surroundings<'a> {
    /// JSON writes a block as it does an object.
    pub is_json: &'a dyn Fn(Span) -> bool,
    /// The shape that an expression has for every input, if that is known.
    pub shape_of: &'a dyn Fn(&Expr) -> Shape,
    /// Whether an expression is null unless someone gives it a value, and nobody is known to.
    pub is_left_null: &'a dyn Fn(&Expr) -> bool,
}

impl BlockSchema {
    /// For a top-level block with its overrides applied.
    pub fn refusals(&self, block: &Block, surroundings: &Surroundings<'_>) -> Vec<Refusal> {
        let mut check = Check { surroundings, found: Vec::new() };
        check.body(self, block, block.header(), BlockKind::of_top_level(block));
        for entry in block.lifecycle("ignore_changes").and_then(Expr::as_tuple).unwrap_or_default() {
            let first = entry.root();
            if let Some(name) = first.as_name().filter(|name| self.names().all(|known| known != *name)) {
                check.refuse(first.span, name, Reason::UnknownAttribute);
            }
        }
        check.found
    }

    /// For the steps that are taken from one instance, from the innermost outwards.
    pub fn refusal_of_steps<'e>(&self, steps: impl IntoIterator<Item = &'e Expr>) -> Option<Refusal> {
        // What the steps so far lead to: objects of this schema, if they are objects, in this arrangement.
        let (mut body, mut nesting, mut last) = (Some(self), Nesting::Single, "");
        for step in steps {
            let refused = |span, name: &str, reason| Some(Refusal { span, name: name.into(), reason });
            match (&step.kind, nesting) {
                (ExprKind::Attr(_, attribute, _), Nesting::Single | Nesting::Group) => {
                    last = attribute;
                    (body, nesting) = match (body?.blocks.get(last), body?.attributes.get(last)) {
                        (Some(block), _) => (Some(&*block.body), block.nesting?),
                        (None, Some(attribute)) => match (&attribute.nested, attribute.ty.shape()) {
                            (Some(nested), _) => (Some(&*nested.body), nested.nesting),
                            (None, Shape::Set) => (None, Nesting::Set),
                            _ => return None,
                        },
                        (None, None) => return refused(step.as_member()?.name_span, last, Reason::UnknownAttribute),
                    };
                }
                (ExprKind::Attr(collection, ..), Nesting::List | Nesting::Set) => {
                    return refused(collection.as_member()?.name_span, last, Reason::AttributeOfCollection);
                }
                (ExprKind::Index(set, _), Nesting::Set) => {
                    return refused(set.as_member()?.name_span, last, Reason::IndexIntoSet);
                }
                (ExprKind::Index(..), Nesting::List | Nesting::Map) => nesting = Nesting::Single,
                _ => return None,
            }
        }
        None
    }
}

struct Check<'a> {
    surroundings: &'a Surroundings<'a>,
    found: Vec<Refusal>,
}

/// A nested block, written out or `dynamic`.
struct Given<'a> {
    name: &'a str,
    block: &'a Block,
    content: Option<&'a Block>,
    is_dynamic: bool,
}

impl Check<'_> {
    fn refuse(&mut self, span: Span, name: &str, reason: Reason) {
        self.found.push(Refusal { span, name: name.into(), reason });
    }

    fn body(&mut self, schema: &BlockSchema, block: &Block, header: Span, kind: BlockKind) {
        let arguments = block.body.attributes.iter().filter(|own| kind.argument(&own.key.name) == ArgumentKind::Value);
        for argument in arguments {
            let (name, span) = (argument.key.name.as_str(), argument.key.span);
            if let Some(reason) = self.argument(schema, name, &argument.value) {
                self.refuse(span, name, reason);
            }
        }
        let nested = block.body.blocks.iter().filter(|nested| !kind.nested(&nested.kind.name).is_meta());
        let given: Vec<Given<'_>> = nested.filter_map(|nested| Given::of(nested)).collect();
        for one in &given {
            self.nested(schema, one);
        }

        let required = schema.attributes.iter().filter(|(_, attribute)| attribute.is_required).map(|(name, _)| name);
        let demanded = schema.blocks.iter().filter(|(_, nested)| nested.min_items > 0).map(|(name, _)| name);
        for name in required.chain(demanded) {
            // A provider's arguments may come from the environment, and a block in a child module is only a proxy.
            let is_set = kind == BlockKind::Provider || block.body.value(name).is_some_and(|value| !value.is_null());
            if !is_set && given.iter().all(|one| one.name != name) {
                self.refuse(header, name, Reason::Missing);
            }
        }
        for (name, nested) in &schema.blocks {
            let mut plain = given.iter().filter(|one| one.name == name && !one.is_dynamic);
            if let Some(most) = nested.max_items
                && let Some(extra) = plain.nth(most as usize)
            {
                self.refuse(extra.block.header(), name, Reason::TooManyBlocks { most });
            }
        }
    }

    fn argument(&self, schema: &BlockSchema, name: &str, value: &Expr) -> Option<Reason> {
        let is_json = (self.surroundings.is_json)(value.span);
        let Some(attribute) = schema.attributes.get(name) else {
            return match schema.blocks.contains_key(name) {
                true => Some(Reason::ArgumentForBlock).filter(|_| !is_json),
                false => Some(Reason::UnknownArgument),
            };
        };
        if !attribute.is_settable && !(self.surroundings.is_left_null)(value) {
            return Some(Reason::ReadOnly);
        }
        let (wanted, given) = (attribute.ty.shape(), (self.surroundings.shape_of)(value));
        let family = |shape| if shape == Shape::Set { Shape::Sequence } else { shape };
        let is_wrong = wanted != Shape::Unknown && given != Shape::Unknown && family(wanted) != family(given);
        Some(Reason::WrongShape { wanted }).filter(|_| is_wrong && !is_json)
    }

    fn nested(&mut self, schema: &BlockSchema, given: &Given<'_>) {
        let header = given.block.header();
        let body = match (schema.blocks.get(given.name), schema.attributes.get(given.name)) {
            (Some(nested), _) => Some(&nested.body),
            (None, Some(attribute)) if attribute.accepts_blocks => attribute.nested.as_ref().map(|nested| &nested.body),
            (None, Some(attribute)) => {
                let reason = if attribute.is_settable { Reason::BlockForArgument } else { Reason::ReadOnly };
                return self.refuse(header, given.name, reason);
            }
            (None, None) => return self.refuse(header, given.name, Reason::UnknownBlock),
        };
        if let Some((body, content)) = body.zip(given.content) {
            self.body(body, content, header, BlockKind::Other);
        }
    }
}

impl<'a> Given<'a> {
    fn of(block: &'a Block) -> Option<Self> {
        if block.kind.name != "dynamic" {
            return Some(Self { name: &block.kind.name, block, content: Some(block), is_dynamic: false });
        }
        Some(Self { name: block.label(0)?, block, content: block.body.blocks_of("content").next(), is_dynamic: true })
    }
}

impl Display for Refusal {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let name = &self.name;
        match self.reason {
            Reason::UnknownType => write!(f, "there is no such type"),
            Reason::UnknownArgument => write!(f, "there is no argument `{name}`"),
            Reason::UnknownBlock => write!(f, "there is no block `{name}`"),
            Reason::ReadOnly => write!(f, "`{name}` can only be read"),
            Reason::Missing => write!(f, "`{name}` is required"),
            Reason::ArgumentForBlock => write!(f, "`{name}` is a block, and takes no `=`"),
            Reason::BlockForArgument => write!(f, "`{name}` is an argument, and needs `=`"),
            Reason::TooManyBlocks { most } => write!(f, "`{name}` has too many blocks; the most is {most}"),
            Reason::WrongShape { wanted: Shape::Sequence | Shape::Set } => write!(f, "`{name}` takes a list"),
            Reason::WrongShape { wanted: Shape::Mapping } => write!(f, "`{name}` takes a map"),
            Reason::WrongShape { .. } => write!(f, "`{name}` takes a single value"),
            Reason::UnknownAttribute => write!(f, "there is no attribute `{name}`"),
            Reason::IndexIntoSet => write!(f, "`{name}` is a set, which has no index"),
            Reason::AttributeOfCollection => write!(f, "`{name}` is a collection, so take an element first"),
        }
    }
}
