//! File texts in memory, places in them, and how numbers and strings are spelt.

mod encoding;
mod error;
pub mod inflection;
mod number;
mod quote;
mod span_set;
pub mod spelling;

use std::ops::Range;
use std::path::PathBuf;
use std::sync::OnceLock;

pub use encoding::{decode, encode, is_stray_byte, may_hold_stray_bytes};
pub use error::Error;
pub use number::{exact_number, exact_result};
pub use quote::quote;
pub use span_set::SpanSet;

/// A file's position in its project. It stays the same while the file is edited.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u32);

impl FileId {
    /// Text that belongs to no project, such as a pattern or a command-line expression.
    pub const DETACHED: Self = Self(u32::MAX);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A range of bytes in one file. No two expressions share a span, so it also serves as their identity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The origin of a value that no file spells out.
    pub const NOWHERE: Self = Self { file: FileId::DETACHED, start: 0, end: 0 };

    /// Offsets fit because larger files are refused before they are parsed.
    pub fn new(file: FileId, range: Range<usize>) -> Self {
        Self { file, start: range.start as u32, end: range.end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    pub fn contains(self, other: Self) -> bool {
        self.file == other.file && self.start <= other.start && other.end <= self.end
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.file == other.file && self.start < other.end && other.start < self.end
    }

    /// The empty span just before this one.
    pub fn before(self) -> Self {
        Self { end: self.start, ..self }
    }

    /// The empty span just after this one.
    pub fn after(self) -> Self {
        Self { start: self.end, ..self }
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Self) -> Self {
        Self { end: last.end, ..self }
    }

    /// The gap between this span and `next`.
    pub fn until(self, next: Self) -> Self {
        Self { start: self.end, end: next.start, ..self }
    }

    /// The first `bytes` bytes.
    pub fn head(self, bytes: u32) -> Self {
        Self { end: self.end.min(self.start + bytes), ..self }
    }

    /// The last `bytes` bytes.
    pub fn tail(self, bytes: u32) -> Self {
        Self { start: self.start.max(self.end.saturating_sub(bytes)), ..self }
    }
}

/// A line and a column, both from 1. Columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// The line, from 1.
    pub line: usize,
    /// The character within the line, from 1.
    pub column: usize,
}

/// One version of a file's text.
#[derive(Debug)]
pub struct Source {
    /// The path as shown to the user.
    pub path: PathBuf,
    pub text: String,
    line_starts: OnceLock<Vec<u32>>,
}

impl Source {
    pub fn new(path: impl Into<PathBuf>, text: String) -> Self {
        Self { path: path.into(), text, line_starts: OnceLock::new() }
    }

    pub fn is_json(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension == "json")
    }

    pub fn slice(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or_default()
    }

    pub fn position(&self, offset: u32) -> Position {
        let line = self.line_starts().partition_point(|&start| start <= offset);
        let start = self.line_range(line).start;
        let before = self.text.get(start..offset as usize).unwrap_or_default();
        Position { line, column: before.trim_start_matches('\u{feff}').chars().count() + 1 }
    }

    /// The bytes of a line (from 1), with its line end.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let start_of = |index: usize| self.line_starts().get(index).map_or(self.text.len(), |&start| start as usize);
        start_of(line.saturating_sub(1))..start_of(line)
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', self.text.as_bytes());
            std::iter::once(0).chain(breaks.map(|at| at as u32 + 1)).collect()
        })
    }
}
