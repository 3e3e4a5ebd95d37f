//! Changes of design, which run only when selected.

use super::Rule;

pub fn rules() -> Vec<Rule> {
    Vec::new()
}
