//! The rule API and the built-in rules. Knows nothing of the disk or of output.

mod context;
mod correctness;
mod engine_rules;
mod incident;
pub mod language;
mod modernize;
mod packs;
mod refactor;
mod repair;
mod rule;
mod set;
mod spelling;
mod suspicious;

use std::sync::{Arc, LazyLock};

pub use context::Cx;
pub use correctness::null_in_map::arguments as null_free_maps;
pub use incident::{FaultId, Incident, incidents};
pub use packs::{PACKS, Pack};
pub use refactor::Rename;
pub use rule::{Check, Docs, FaultCheck, Finding, Group, Rule, Standing};
pub use set::{RuleSet, UnknownRule};
pub use spelling::nearest;

pub const SYNTAX_ERROR: &str = "syntax-error";
pub const LIMIT_REACHED: &str = "limit-reached";
pub const UNUSED_SUPPRESSION: &str = "unused-suppression";

/// Every built-in rule. Faults are offered to them in this order.
pub fn built_in() -> &'static RuleSet {
    static RULES: LazyLock<RuleSet> = LazyLock::new(|| {
        [correctness::rules(), suspicious::rules(), modernize::rules(), refactor::rules(), engine_rules::rules()]
            .into_iter()
            .flatten()
            .map(Arc::new)
            .collect()
    });
    &RULES
}
