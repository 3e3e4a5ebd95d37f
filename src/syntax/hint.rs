//! Lets a node remember where a search for it ended, so that the next one need not touch the table.

use std::sync::atomic::{AtomicU32, Ordering};

/// A position in some table. It is checked on each use, since one node may be looked up in several.
#[derive(Debug, Default)]
pub struct Hint(AtomicU32);

impl Hint {
    /// The position that `search` gives, which must be the only one at which `is_at` holds.
    #[inline]
    pub fn find(&self, is_at: impl FnOnce(usize) -> bool, search: impl FnOnce() -> Option<usize>) -> Option<usize> {
        let last = self.0.load(Ordering::Relaxed) as usize;
        if is_at(last) {
            return Some(last);
        }
        let found = search()?;
        self.0.store(found as u32, Ordering::Relaxed);
        Some(found)
    }
}

impl Clone for Hint {
    fn clone(&self) -> Self {
        Self::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hint_from_one_table_does_not_mislead_in_another() {
        let hint = Hint::default();
        let find =
            |table: &[char]| hint.find(|at| table.get(at) == Some(&'x'), || table.iter().position(|it| *it == 'x'));
        assert_eq!(
            [find(&['a', 'x']), find(&['x', 'a']), find(&['a']), find(&['a', 'x'])],
            [Some(1), Some(0), None, Some(1)]
        );
        assert_eq!(hint.find(|at| at == 1, || None), Some(1), "a right hint needs no search");
    }
}
