//! Where a place in the old text is in the new.

use std::ops::{Range, RangeInclusive};

use rustc_hash::FxHashMap;

use crate::source::{FileId, Span};

/// One splice, as its range in the old text and in the new.
#[derive(Clone, Debug)]
pub struct Splice {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// By file: each pass over its text, as sorted splices.
#[derive(Clone, Debug, Default)]
pub struct SpanMap(pub(super) FxHashMap<FileId, Vec<Vec<Splice>>>);

/// The possible ends of a span after edits. They are ranges because new text may or may not belong to it.
#[derive(Clone, Debug)]
pub struct MovedSpan {
    pub file: FileId,
    pub start: RangeInclusive<usize>,
    pub end: RangeInclusive<usize>,
}

impl SpanMap {
    /// All of the new text that an old span may have become.
    pub fn widened(&self, span: Span) -> Span {
        let moved = self.follow(span);
        Span::new(span.file, *moved.start.start()..*moved.end.end())
    }

    pub fn follow(&self, span: Span) -> MovedSpan {
        let follow = |offset: u32| {
            let passes = self.0.get(&span.file).into_iter().flatten();
            passes.fold(offset as usize..=offset as usize, |range, splices| {
                *moved(splices, *range.start()).start()..=*moved(splices, *range.end()).end()
            })
        };
        MovedSpan { file: span.file, start: follow(span.start), end: follow(span.end) }
    }
}

impl MovedSpan {
    pub fn may_be(&self, span: Span) -> bool {
        self.file == span.file && self.start.contains(&(span.start as usize)) && self.end.contains(&(span.end as usize))
    }
}

fn moved(splices: &[Splice], offset: usize) -> RangeInclusive<usize> {
    let first = splices.partition_point(|splice| splice.old.end < offset);
    let past = splices.partition_point(|splice| splice.old.start <= offset);
    if first < past {
        return splices[first].new.start..=splices[past - 1].new.end;
    }
    let shifted = splices[..first].last().map_or(offset, |before| offset - before.old.end + before.new.end);
    shifted..=shifted
}

/// Replaces sorted ranges of a text. `None` if they overlap or split a character.
pub fn splice(text: &str, edits: impl IntoIterator<Item = (Range<usize>, String)>) -> Option<(String, Vec<Splice>)> {
    let (mut result, mut splices, mut copied) = (String::with_capacity(text.len()), Vec::new(), 0);
    for (old, replacement) in edits {
        result.push_str(text.get(copied..old.start)?);
        text.get(old.clone())?;
        copied = old.end;
        splices.push(Splice { old, new: result.len()..result.len() + replacement.len() });
        result.push_str(&replacement);
    }
    result.push_str(text.get(copied..)?);
    Some((result, splices))
}
