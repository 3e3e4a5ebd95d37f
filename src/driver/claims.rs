//! Which fixes can be applied together.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::edit::{Edit, Fix};
use crate::source::Span;

/// The text and the declarations that a set of fixes has taken.
#[derive(Default)]
pub struct Claims<'a> {
    /// They do not overlap, so only a span's neighbours can collide with it.
    edited: BTreeSet<Span>,
    touched: FxHashSet<Span>,
    relied_on: FxHashSet<Span>,
    fixes: FxHashSet<&'a [Edit]>,
}

impl<'a> Claims<'a> {
    pub fn allows(&self, fix: &Fix) -> bool {
        // Two insertions at one place have no order, and one at the edge of a replacement no sure meaning.
        let collides =
            |a: Span, b: Span| a.overlaps(b) || ((a.is_empty() || b.is_empty()) && (a.contains(b) || b.contains(a)));
        let is_free = |span: Span| {
            let neighbours = self.edited.range(..span).next_back().into_iter().chain(self.edited.range(span..).next());
            !neighbours.copied().any(|other| collides(span, other))
        };
        // Several findings may ask for the very same change.
        (!fix.edits.is_empty() && self.fixes.contains(fix.edits.as_slice()))
            || (fix.edits.iter().all(|edit| is_free(edit.span))
                && !fix.touches.iter().chain(&fix.relies_on).any(|span| self.touched.contains(span))
                && !fix.touches.iter().any(|span| self.relied_on.contains(span)))
    }

    /// Takes the fix if it is allowed.
    pub fn take(&mut self, fix: &'a Fix) -> bool {
        let is_allowed = self.allows(fix);
        if is_allowed {
            self.edited.extend(fix.edits.iter().map(|edit| edit.span));
            self.touched.extend(&fix.touches);
            self.relied_on.extend(&fix.relies_on);
            self.fixes.insert(&fix.edits);
        }
        is_allowed
    }
}
