//! The places where a `for` reads its element.

use crate::semantic::Model;
use crate::syntax::{Binder, For, Site};

/// Each use of the loop's value variable, in the order written, but not those of an inner namesake.
pub fn element_uses<'a>(model: &Model<'a>, for_: &For) -> Vec<Site<'a>> {
    let element = &for_.head.value;
    let is_own = |site: &Site<'_>| match site.binder(&element.name) {
        Some(Binder::LoopValue(head)) => head.value.span == element.span,
        _ => false,
    };
    let parts = for_.key.iter().chain([&for_.value]).chain(&for_.condition);
    parts.flat_map(|part| part.uses_of(&element.name)).filter_map(|name| model.site(name.span)).filter(is_own).collect()
}
