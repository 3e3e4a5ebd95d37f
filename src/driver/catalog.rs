//! All the built-in rules.

use std::sync::{Arc, LazyLock};

use super::own_rules;
use crate::lints;
use crate::refactor;
use crate::rule::RuleSet;

pub fn built_in() -> &'static RuleSet {
    static RULES: LazyLock<RuleSet> = LazyLock::new(|| {
        [lints::rules(), refactor::rules(), own_rules::rules()].into_iter().flatten().map(Arc::new).collect()
    });
    &RULES
}
