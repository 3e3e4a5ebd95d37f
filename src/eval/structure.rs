//! Checks a resource's arguments and blocks by their names alone, which is the same for every instance.

use crate::project::Module;
use crate::source::Span;
use crate::source::spelling::{misspelling_of, other_number};
use crate::syntax::{Block, Body, Expr, ExprKind, Ident};
use crate::terraform::schema::{BlockSchema, SchemaKind};
use crate::terraform::{ArgumentKind, BlockKind};
use crate::value::{Name, Shape};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Flaw {
    UnknownType,
    /// An argument or block has no place in the schema. This is the name that it is a slip for.
    UnknownName(Option<Name>),
    BlockAsArgument,
    ArgumentAsBlock,
    ReadOnly,
    MissingArgument(Name),
    MissingBlock(Name),
    RepeatedBlock,
    /// A `dynamic` block lacks `for_each` or `content`, or has something beside them.
    MalformedDynamic,
}

/// Each flaw of a resource, data source or ephemeral resource, at the name that shows it.
pub fn flaws(module: &Module, block: &Block) -> Vec<(Flaw, Span)> {
    let provider = module.provider_of(block);
    let mut checker = Checker {
        is_exact: provider.is_some_and(|provider| provider.is_exact()),
        is_bounded: provider.is_some_and(|provider| provider.is_bounded()),
        enclosing: Vec::new(),
        flaws: Vec::new(),
    };
    let schema = module.schema_of(block);
    if let (Some(provider), None, Some(kind), Some(label)) =
        (provider, &schema, SchemaKind::of(block), block.labels.first())
        && (checker.is_exact || misspelling_of(&label.name, provider.type_names(kind)).is_some())
    {
        checker.flaws.push((Flaw::UnknownType, label.span));
    }
    checker.body(BlockKind::Resource, block.header(), &block.body, schema.as_deref());
    // Most resources list `id` as optional, and none of those takes it.
    if let (Some(SchemaKind::Resource), Some(id), Some(schema)) =
        (SchemaKind::of(block), block.body.attribute("id"), &schema)
        && is_surely_set(&id.value)
        && schema.attributes.get("id").is_some_and(|id| id.is_settable && id.is_computed)
    {
        checker.flaws.push((Flaw::ReadOnly, id.key.span));
    }
    if provider.is_some_and(|provider| provider.is_stand_in()) {
        checker.flaws.retain(|(flaw, _)| {
            matches!(
                flaw,
                Flaw::UnknownName(_) | Flaw::BlockAsArgument | Flaw::ArgumentAsBlock | Flaw::MalformedDynamic
            )
        });
    }
    checker.flaws
}

/// A null counts as no argument at all, even where none may be given.
fn is_surely_set(value: &Expr) -> bool {
    (value.is_constant() && !value.is_null()) || matches!(value.bare().kind, ExprKind::Template(_))
}

struct Checker<'a> {
    /// Whether a name that the schema lacks surely does not exist.
    is_exact: bool,
    /// Whether no release is admitted that may have names which tfmod has never seen.
    is_bounded: bool,
    /// The schemas of the blocks around the body being checked.
    enclosing: Vec<&'a BlockSchema>,
    flaws: Vec<(Flaw, Span)>,
}

impl<'a> Checker<'a> {
    fn body(&mut self, kind: BlockKind, header: Span, body: &Body, schema: Option<&'a BlockSchema>) {
        let blocks: Vec<&Block> =
            body.blocks.iter().map(AsRef::as_ref).filter(|block| !kind.nested(&block.kind.name).is_meta()).collect();
        self.enclosing.extend(schema);
        for block in &blocks {
            let nested = schema.and_then(|schema| schema.nested(&block.made_type().name)).map(AsRef::as_ref);
            if block.kind.name == "dynamic" {
                self.dynamic(block, nested);
            } else {
                self.body(BlockKind::Other, block.header(), &block.body, nested);
            }
        }
        let Some(schema) = schema else { return };
        self.enclosing.pop();
        let arguments =
            body.attributes.iter().filter(|argument| kind.argument(&argument.key.name) == ArgumentKind::Value);
        let mut given: Vec<Name> = arguments.clone().map(|argument| argument.key.name.into()).collect();
        given.extend(blocks.iter().map(|block| block.made_type().name.into()));
        for argument in arguments {
            let name = &argument.key;
            match schema.of_argument(argument) {
                Some(attribute) if attribute.is_settable => {}
                Some(_) if is_surely_set(&argument.value) => self.flaws.push((Flaw::ReadOnly, name.span)),
                Some(_) => {}
                None if schema.blocks.contains_key(name.name.as_str()) => {
                    self.flaws.push((Flaw::BlockAsArgument, name.span))
                }
                None => {
                    let written = match argument.value.bare().kind {
                        ExprKind::Tuple(_) => Shape::Sequence,
                        ExprKind::Object(_) => Shape::Mapping,
                        ExprKind::String(_) | ExprKind::Template(_) => Shape::Primitive,
                        _ => Shape::Unknown,
                    };
                    self.unknown(name, written, schema, &mut given);
                }
            }
        }
        for (position, block) in blocks.iter().enumerate() {
            let name = block.made_type();
            let is_static = |other: &&&Block| other.kind.name == name.name;
            let takes_one = schema.blocks.get(name.name.as_str()).is_some_and(|nested| nested.max_items == Some(1));
            match schema.attributes.get(name.name.as_str()) {
                // It may make no block, and `validate` lets it pass.
                Some(attribute) if !attribute.is_settable && block.iterator().is_some() => {}
                Some(attribute) if !attribute.is_settable => self.flaws.push((Flaw::ReadOnly, name.span)),
                Some(attribute) if !attribute.accepts_blocks => self.flaws.push((Flaw::ArgumentAsBlock, name.span)),
                None if !schema.blocks.contains_key(name.name.as_str()) => {
                    self.unknown(name, Shape::Unknown, schema, &mut given)
                }
                _ if takes_one && is_static(&block) && blocks[..position].iter().any(|other| is_static(&other)) => {
                    self.flaws.push((Flaw::RepeatedBlock, name.span));
                }
                _ => {}
            }
        }
        for (name, _) in
            schema.attributes.iter().filter(|(name, attribute)| attribute.is_required && !given.contains(name))
        {
            self.flaws.push((Flaw::MissingArgument(name.clone()), header));
        }
        let is_required =
            |name: &Name| schema.blocks.get(name).is_some_and(|block| block.min_items > 0 && block.is_in_every_release);
        for name in schema.blocks.keys().filter(|name| is_required(name) && !given.contains(name)) {
            self.flaws.push((Flaw::MissingBlock(name.clone()), header));
        }
    }

    /// A name that a later release may have added is a flaw only if it is plainly meant for one that is not `given`,
    /// or belongs one level further out or in.
    fn unknown(&mut self, name: &Ident, written: Shape, schema: &BlockSchema, given: &mut Vec<Name>) {
        let is_free = |other: &&str| {
            !given.iter().any(|given| given == other)
                && schema.attributes.get(*other).is_none_or(|other| other.is_settable)
        };
        // A release may add the singular or plural of a name, but then with another type.
        let has_its_type = |twin: &&str| match schema.attributes.get(*twin) {
            Some(twin) => {
                twin.is_required
                    || twin.ty.shape() == written
                    || (twin.ty.shape(), written) == (Shape::Set, Shape::Sequence)
            }
            None => schema.blocks.get(*twin).is_some_and(|block| block.min_items > 0),
        };
        let free = || schema.names().filter(is_free);
        let meant = misspelling_of(&name.name, free())
            .or_else(|| other_number(&name.name, free()).filter(has_its_type))
            .map(Name::from);
        let is_misplaced = || {
            let around = self.enclosing.last().copied().into_iter();
            let within = schema.blocks.values().map(|block| &*block.body);
            around.chain(within).flat_map(BlockSchema::names).any(|other| other == name.name)
        };
        if self.is_exact || meant.is_some() || (self.is_bounded && is_misplaced()) {
            given.extend(meant.clone());
            self.flaws.push((Flaw::UnknownName(meant), name.span));
        }
    }

    fn dynamic(&mut self, block: &Block, schema: Option<&'a BlockSchema>) {
        let is_own = |name: &str| matches!(name, "for_each" | "iterator" | "labels");
        let has_strays = block.body.attributes.iter().any(|argument| !is_own(&argument.key.name));
        match &block.body.blocks[..] {
            [content]
                if content.kind.name == "content"
                    && block.for_each().is_some()
                    && !has_strays
                    && block.labels.len() == 1 =>
            {
                self.body(BlockKind::Content, block.header(), &content.body, schema);
            }
            _ => self.flaws.push((Flaw::MalformedDynamic, block.header())),
        }
    }
}
