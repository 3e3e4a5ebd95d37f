//! Tells what fixes have added to a file, or taken from it, by how it is written.

use itertools::Itertools;

use crate::eval::gate::Wording;
use crate::eval::presumption::{Presumptions, precautions_in};
use crate::project::Project;
use crate::source::Span;
use crate::syntax::{Body, Document};

/// The expressions that `find` finds more often in one state of a file than in the other.
pub fn surplus(one: &Document, other: &Document, find: fn(&Body) -> Vec<Span>) -> Vec<Wording> {
    if std::ptr::eq(one, other) {
        return Vec::new();
    }
    let [own, others] = [one, other].map(|it| find(&it.body).into_iter().map(|place| it.text(place)).counts());
    let more = own.into_iter().filter(|(text, count)| others.get(text).is_none_or(|others| others < count));
    more.map(|(text, _)| Wording { file: one.id, text: text.into() }).collect()
}

pub fn added_precautions(before: &Project, after: &Project) -> Presumptions {
    let files = after.documents().iter().zip(before.documents());
    files.flat_map(|(new, old)| surplus(new, old, precautions_in)).collect()
}
