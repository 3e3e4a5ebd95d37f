//! The copy of a file that hcl-edit parses, and the way back from it to the original.

use std::ops::Range;
use std::rc::Rc;

use hcl_edit::expr::Expression;
use hcl_edit::structure::Block;

use super::shape::Shape;

pub struct Masked {
    pub text: String,
    pub comments: Vec<Range<usize>>,
    /// For each byte of the copy, and for its end: the offset in the original.
    pub origins: Vec<u32>,
    /// Those of each holder lie together.
    pub left_out: Vec<LeftOut>,
    /// Sorted. Each with the position of its first entry.
    pub holders: Vec<(Holder, usize)>,
    /// As `origins`, for the shapes of the entries that are left out, one after another.
    pub shape_origins: Vec<u32>,
}

/// An argument, item or block that the copy lacks, since its shape is known.
pub struct LeftOut {
    pub entry: Entry,
    /// Where those of its shape start in [`Masked::shape_origins`].
    pub origins: usize,
}

pub enum Entry {
    /// An argument or item. The key is by its place in the original.
    Keyed {
        key: Range<usize>,
        value: Rc<Shape<Expression>>,
    },
    Block(Rc<Shape<Block>>),
}

/// What an entry lies directly within. Holders sort in the order in which they end.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holder {
    /// By the offset in the original at which the closing one ends.
    Braces(usize),
    File,
}

/// The masked text that one of hcl-edit's trees was parsed from.
#[derive(Clone, Copy)]
pub struct Excerpt<'a> {
    pub text: &'a str,
    origins: &'a [u32],
}

impl Masked {
    pub fn whole(&self) -> Excerpt<'_> {
        Excerpt { text: &self.text, origins: &self.origins }
    }

    pub fn excerpt<'a>(&'a self, left_out: &'a LeftOut) -> Excerpt<'a> {
        let text = match &left_out.entry {
            Entry::Keyed { value, .. } => &value.text,
            Entry::Block(block) => &block.text,
        };
        Excerpt { text, origins: &self.shape_origins[left_out.origins..][..text.len()] }
    }

    /// In the order written.
    pub fn left_out_of(&self, holder: Holder) -> &[LeftOut] {
        let Ok(position) = self.holders.binary_search_by_key(&holder, |(holder, _)| *holder) else { return &[] };
        let end = self.holders.get(position + 1).map_or(self.left_out.len(), |(_, first)| *first);
        &self.left_out[self.holders[position].1..end]
    }
}

impl Excerpt<'_> {
    /// The offset in the original of one in this text.
    pub fn origin(self, offset: usize) -> usize {
        self.origins.get(offset).or(self.origins.last()).map_or(0, |origin| *origin as usize)
    }

    /// The part of the original that a part of this text stands for.
    pub fn original(self, range: Range<usize>) -> Range<usize> {
        let start = self.origin(range.start);
        start..if range.is_empty() { start } else { self.origin(range.end - 1) + 1 }
    }
}
