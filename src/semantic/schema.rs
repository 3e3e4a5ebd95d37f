//! What a provider's schema says of a place in the code.

use std::sync::Arc;

use super::{Model, named_block};
use crate::source::Span;
use crate::syntax::{Block, Expr, Site};
use crate::terraform::schema::BlockSchema;
use crate::terraform::{ArgumentKind, Repetition};
use crate::value::Type;

impl<'a> Model<'a> {
    /// The blocks that hold `span`, outermost first.
    pub fn blocks_around(&self, span: Span) -> Vec<&'a Block> {
        let Some(document) = self.project.documents().get(span.file.index()) else { return Vec::new() };
        let holder =
            |blocks: &'a [Arc<Block>]| blocks.iter().map(AsRef::as_ref).find(|block| block.span.contains(span));
        std::iter::successors(holder(&document.body.blocks), |block| holder(&block.body.blocks)).collect()
    }

    /// The schema of the body of the last of some nested blocks.
    pub fn schema_within(&self, blocks: &[&Block]) -> Option<Arc<BlockSchema>> {
        let (resource, nested) = blocks.split_first()?;
        let mut schema = self.module(resource.span)?.schema_of(resource)?;
        for (outer, block) in blocks.iter().zip(nested) {
            if outer.kind.name != "dynamic" {
                schema = schema.nested(&block.made_type().name)?.clone();
            }
        }
        Some(schema)
    }

    /// The type that the provider gives the argument that a site lies in.
    pub fn argument_type(&self, site: &Site<'_>) -> Option<Type> {
        if site.argument_kind() != ArgumentKind::Value || site.blocks.last()?.kind.name == "dynamic" {
            return None;
        }
        Some(self.schema_within(&site.blocks)?.attributes.get(site.attribute.key.name.as_str())?.ty.clone())
    }

    /// Whether `expr` reads a list or set that holds one block at most: by the schema, or as the resource writes it.
    pub fn is_single_block(&self, expr: &Expr) -> bool {
        let Some(member) = expr.bare().as_member() else { return false };
        if let Some(resource) = named_block(self, member.base).filter(|block| Repetition::of(block).is_single()) {
            let mut written = resource.body.blocks.iter().filter(|block| block.made_type().name == member.name);
            if written.next().is_some_and(|block| block.iterator().is_none()) && written.next().is_none() {
                return true;
            }
        }
        let holders = self.all_values(member.base);
        holders.iter().any(|holder| {
            holder.ty().record().and_then(|record| record.member(member.name)).is_some_and(|it| it.is_single)
        })
    }
}
