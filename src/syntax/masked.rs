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
    /// Sorted by their holders.
    pub left_out: Vec<LeftOut>,
    /// As `origins`, for the shapes of those, one after another.
    pub shape_origins: Vec<u32>,
}

/// An argument, item or block that the copy lacks, since its shape is known.
pub struct LeftOut {
    pub holder: Holder,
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

/// What an entry lies directly within.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holder {
    File,
    /// By the offset of the opening one in the original.
    Braces(usize),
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
        let from = &self.left_out[self.left_out.partition_point(|entry| entry.holder < holder)..];
        &from[..from.iter().take_while(|entry| entry.holder == holder).count()]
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
