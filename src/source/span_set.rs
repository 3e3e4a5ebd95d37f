//! Many spans, with quick answers to whether any lies within or around another.

use super::Span;

pub struct SpanSet {
    /// Those that hold no other, in order. Their ends are in order too.
    innermost: Vec<Span>,
    /// Likewise, those that no other holds.
    outermost: Vec<Span>,
}

impl SpanSet {
    pub fn new(spans: impl IntoIterator<Item = Span>) -> Self {
        let mut spans: Vec<Span> = spans.into_iter().collect();
        spans.sort_unstable_by_key(|span| (span.file, span.start, std::cmp::Reverse(span.end)));
        let (mut innermost, mut outermost): (Vec<Span>, Vec<Span>) = (Vec::new(), Vec::new());
        for span in spans {
            while innermost.pop_if(|last| last.contains(span)).is_some() {}
            innermost.push(span);
            if outermost.last().is_none_or(|last| !last.contains(span)) {
                outermost.push(span);
            }
        }
        Self { innermost, outermost }
    }

    pub fn has_within(&self, outer: Span) -> bool {
        let first = self.innermost.partition_point(|span| (span.file, span.start) < (outer.file, outer.start));
        self.innermost.get(first).is_some_and(|span| outer.contains(*span))
    }

    pub fn has_around(&self, inner: Span) -> bool {
        let after = self.outermost.partition_point(|span| (span.file, span.start) <= (inner.file, inner.start));
        self.outermost[..after].last().is_some_and(|span| span.contains(inner))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::FileId;

    #[test]
    fn it_answers_as_a_search_of_all_would() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut span = || {
            let start = random.usize(..12);
            Span::new(FileId(random.u32(..2)), start..start + random.usize(..6))
        };
        for size in (0..8).cycle().take(2_000) {
            let spans: Vec<Span> = (0..size).map(|_| span()).collect();
            let (set, other) = (SpanSet::new(spans.iter().copied()), span());
            assert_eq!(set.has_within(other), spans.iter().any(|span| other.contains(*span)), "{spans:?} {other:?}");
            assert_eq!(set.has_around(other), spans.iter().any(|span| span.contains(other)), "{spans:?} {other:?}");
        }
    }
}
