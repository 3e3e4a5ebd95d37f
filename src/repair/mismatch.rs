//! Mends the part of a value that does not fit a declared type, where that part is written.

use rustc_hash::FxHashSet;

use super::nesting::{flattened, is_list, without_brackets};
use super::reshape::reshaped;
use super::retype::is_collection_of;
use crate::edit::{Edit, Fix};
use crate::semantic::{Model, part, written_part};
use crate::source::Span;
use crate::value::{Mismatch, Shape, Step, Type, Value};

/// A value that is written at `site`, and the type that it does not fit.
#[derive(Clone, Copy)]
pub struct Misfit<'a> {
    pub site: Span,
    pub given: &'a Value,
    pub ty: &'a Type,
}

impl Misfit<'_> {
    /// Mends the first mismatch, and with it the same slip in other elements.
    pub fn fixes<'m>(
        self,
        model: &Model<'_>,
        first: &Mismatch,
        others: impl Iterator<Item = &'m Mismatch>,
    ) -> Vec<Fix> {
        let mut fixes = self.at(model, first);
        let Some(fix) = fixes.first_mut() else { return fixes };
        let mut seen: FxHashSet<Edit> = fix.edits.iter().cloned().collect();
        for other in others {
            if let Some(alike) = self.at(model, other).into_iter().next()
                && alike.title == fix.title
                && alike.evidence == fix.evidence
            {
                fix.edits.extend(alike.edits.into_iter().filter(|edit| seen.insert(edit.clone())));
            }
        }
        fixes
    }

    fn at(self, model: &Model<'_>, mismatch: &Mismatch) -> Vec<Fix> {
        let written = |path: &[Step]| written_part(model, self.site, self.given, path);
        if let Some((Step::Index(index), outer)) = mismatch.path.split_last()
            && let (Some(list), Some(value), Some(wanted)) =
                (written(outer), part(self.given, outer), self.type_at(outer))
            && matches!(wanted, Type::List(_) | Type::Set(_))
        {
            // A list where an element belongs is the enclosing list's mistake.
            if is_list(&mismatch.found) && mismatch.found.ty().element().record().is_none() {
                return flattened(model, list, value);
            }
            // So is a whole map of the elements.
            if *index == 0
                && matches!(mismatch.wanted, Type::Object(_))
                && is_collection_of(&mismatch.found, &mismatch.wanted)
            {
                return without_brackets(model, list).into_iter().collect();
            }
            // Elements that are not written one by one are mended all at once.
            let is_written_out = list.bare().as_tuple().is_some() || list.bare().as_for().is_some();
            if !is_written_out
                && mismatch.found.shape() == Shape::Mapping
                && mismatch.wanted.shape() == Shape::Primitive
            {
                return reshaped(model, list, value, &wanted);
            }
        }
        written(&mismatch.path).map(|expr| reshaped(model, expr, &mismatch.found, &mismatch.wanted)).unwrap_or_default()
    }

    fn type_at(self, path: &[Step]) -> Option<Type> {
        path.iter().try_fold(self.ty.clone(), |ty, step| match step {
            Step::Attribute(name) => ty.attribute(name).cloned(),
            Step::Key(_) | Step::Index(_) => Some(ty.element()),
        })
    }
}
