//! Changes of design, which run only when selected.

mod count_over_list;
mod declarations;
mod draft;
mod index_keyed_for_each;
mod legacy_provider_requirement;
mod loops;
mod loose_variable_type;
mod moved;
mod rekey;
mod relocate;
mod rename;
pub mod request;
mod reshape;
mod setters;
mod slash_comment;
mod sources;
mod unused_data_source;
mod unused_local;
mod unused_variable;
mod usage;

use std::sync::Arc;

use crate::project::Module;
use crate::rule::{Check, Docs, Finding, Group, Rule};
use crate::semantic::Model;

pub use rekey::{KeyOptions, ScriptDirectory, State};
pub use relocate::Relocation;
pub use rename::Rename;
pub use reshape::Reshape;

pub fn rules() -> Vec<Rule> {
    let [by_count, by_index] = stable_key_rules(KeyOptions::default());
    vec![
        by_count,
        by_index,
        rule(&loose_variable_type::DOCS, loose_variable_type::check),
        rule(&slash_comment::DOCS, slash_comment::check),
        rule(&legacy_provider_requirement::DOCS, legacy_provider_requirement::check),
        rule(&unused_local::DOCS, unused_local::check),
        rule(&unused_data_source::DOCS, unused_data_source::check),
        rule(&unused_variable::DOCS, unused_variable::check),
    ]
}

/// The rules that give instances keys in place of positions.
pub fn stable_key_rules(options: KeyOptions) -> [Rule; 2] {
    let rekeying = |docs: &Docs, recognise: rekey::Recogniser| {
        let options = options.clone();
        rule(docs, move |model, module| rekey::findings(model, module, recognise, &options))
    };
    [
        rekeying(&count_over_list::DOCS, count_over_list::counted),
        rekeying(&index_keyed_for_each::DOCS, index_keyed_for_each::index_keyed),
    ]
}

fn rule(docs: &Docs, check: impl Fn(&Model<'_>, &Module) -> Vec<Finding> + Send + Sync + 'static) -> Rule {
    Rule::new(Group::Refactor, docs, Check::Module(Arc::new(check)))
}
