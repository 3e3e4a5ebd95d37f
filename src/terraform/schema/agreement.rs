//! What the schemas of several releases agree on. `block.rs` states the rule for each field.

use std::sync::Arc;

use itertools::EitherOrBoth::{Both, Left, Right};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::block::{AttributeSchema, BlockSchema, NestedBlock, NestedObject, by_name};
use crate::value::{Field, Parts, Shape, Type};

/// `None` for no schemas at all.
pub fn agreed(schemas: &[Arc<BlockSchema>]) -> Option<Arc<BlockSchema>> {
    let mut agreed = schemas.first()?.clone();
    for pair in schemas.windows(2).filter(|pair| !Arc::ptr_eq(&pair[0], &pair[1])) {
        agreed = Agreement::default().body(&agreed, &pair[1]);
    }
    Some(agreed)
}

/// Of two schemas. A pair of parts that recurs in them is compared once.
#[derive(Default)]
struct Agreement {
    bodies: FxHashMap<[*const BlockSchema; 2], Arc<BlockSchema>>,
    objects: FxHashMap<[*const Field; 2], Type>,
}

impl Agreement {
    fn body(&mut self, a: &Arc<BlockSchema>, b: &Arc<BlockSchema>) -> Arc<BlockSchema> {
        if Arc::ptr_eq(a, b) {
            return a.clone();
        }
        let key = [Arc::as_ptr(a), Arc::as_ptr(b)];
        if let Some(body) = self.bodies.get(&key) {
            return body.clone();
        }
        let (mut attributes, mut blocks) = (Vec::with_capacity(b.attributes.len()), Vec::new());

        for pair in a.attributes.iter().merge_join_by(&b.attributes, |a, b| a.0.cmp(b.0)) {
            attributes.push(match pair {
                Both((name, own), (_, other)) => (name.clone(), self.attribute(own, other)),
                Left((name, own)) => (name.clone(), self.attribute_of_one(own, b.blocks.get(name))),
                Right((name, own)) => (name.clone(), self.attribute_of_one(own, a.blocks.get(name))),
            });
        }
        for pair in a.blocks.iter().merge_join_by(&b.blocks, |a, b| a.0.cmp(b.0)) {
            match pair {
                Both((name, own), (_, other)) => blocks.push((name.clone(), self.block(own, other))),
                Left((name, _)) if b.attributes.contains_key(name) => {}
                Right((name, _)) if a.attributes.contains_key(name) => {}
                Left((name, own)) | Right((name, own)) => blocks.push((name.clone(), lone_block(own))),
            }
        }
        let body = Arc::new(BlockSchema {
            attributes: by_name(attributes),
            blocks: by_name(blocks),
            is_deprecated: a.is_deprecated && b.is_deprecated,
            ..BlockSchema::default()
        });
        self.bodies.insert(key, body.clone());
        body
    }

    fn attribute(&mut self, a: &AttributeSchema, b: &AttributeSchema) -> AttributeSchema {
        let nested = match (&a.nested, &b.nested) {
            (Some(a), Some(b)) if a.nesting == b.nesting => {
                Some(NestedObject { nesting: a.nesting, body: self.body(&a.body, &b.body) })
            }
            _ => None,
        };
        AttributeSchema {
            ty: self.ty(&a.ty, &b.ty),
            is_required: a.is_required && b.is_required,
            is_settable: a.is_settable || b.is_settable,
            is_computed: a.is_computed || b.is_computed,
            is_sensitive: a.is_sensitive || b.is_sensitive,
            is_write_only: a.is_write_only || b.is_write_only,
            is_deprecated: a.is_deprecated && b.is_deprecated,
            is_in_every_release: a.is_in_every_release && b.is_in_every_release,
            accepts_blocks: a.accepts_blocks || b.accepts_blocks,
            nested,
        }
    }

    /// Where the other release has a block of that name, it may be written either way.
    fn attribute_of_one(&mut self, attribute: &AttributeSchema, block: Option<&NestedBlock>) -> AttributeSchema {
        let Some(block) = block else {
            return AttributeSchema { is_required: false, is_in_every_release: false, ..attribute.clone() };
        };
        let alike = attribute.nested.as_ref().filter(|own| Some(own.nesting) == block.nesting);
        AttributeSchema {
            ty: Type::Unknown,
            is_required: attribute.is_required && block.min_items > 0,
            is_settable: true,
            is_deprecated: attribute.is_deprecated && block.body.is_deprecated,
            is_in_every_release: attribute.is_in_every_release && block.is_in_every_release,
            accepts_blocks: true,
            nested: alike.map(|own| NestedObject { nesting: own.nesting, body: self.body(&own.body, &block.body) }),
            ..attribute.clone()
        }
    }

    fn block(&mut self, a: &NestedBlock, b: &NestedBlock) -> NestedBlock {
        NestedBlock {
            nesting: if a.nesting == b.nesting { a.nesting } else { None },
            min_items: a.min_items.min(b.min_items),
            max_items: a.max_items.zip(b.max_items).map(|(a, b)| a.max(b)),
            is_in_every_release: a.is_in_every_release && b.is_in_every_release,
            body: self.body(&a.body, &b.body),
        }
    }

    /// Unlike `Type::common`, it keeps a list a list, and an optional attribute optional.
    fn ty(&mut self, a: &Type, b: &Type) -> Type {
        match (a, b) {
            (Type::List(x), Type::List(y)) | (Type::Set(x), Type::Set(y)) | (Type::Map(x), Type::Map(y)) => {
                if Arc::ptr_eq(x, y) {
                    a.clone()
                } else {
                    a.map_parts(|_| self.ty(x, y)).unwrap_or(Type::Unknown)
                }
            }
            (Type::Object(x), Type::Object(y)) => self.object(x, y),
            _ if a == b => a.clone(),
            _ if a.shape() == Shape::Mapping && b.shape() == Shape::Mapping => Type::mapping(Type::Unknown),
            _ => Type::Unknown,
        }
    }

    fn object(&mut self, a: &Parts<Field>, b: &Parts<Field>) -> Type {
        if std::ptr::eq::<[Field]>(&**a, &**b) {
            return Type::Object(a.clone());
        }
        if !a.iter().map(|field| &field.name).eq(b.iter().map(|field| &field.name)) {
            return Type::mapping(Type::Unknown);
        }
        let key = [a.as_ptr(), b.as_ptr()];
        if let Some(ty) = self.objects.get(&key) {
            return ty.clone();
        }
        let field = |(a, b): (&Field, &Field)| Field {
            name: a.name.clone(),
            ty: self.ty(&a.ty, &b.ty),
            optional: a.optional.clone().or(b.optional.clone()),
        };
        let ty = Type::Object(a.iter().zip(b.iter()).map(field).collect());
        self.objects.insert(key, ty.clone());
        ty
    }
}

fn lone_block(block: &NestedBlock) -> NestedBlock {
    NestedBlock { min_items: 0, is_in_every_release: false, ..block.clone() }
}
