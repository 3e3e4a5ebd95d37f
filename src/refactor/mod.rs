//! Changes of design, which run only when selected.

mod count_over_list;
mod declarations;
mod draft;
mod index_keyed_for_each;
mod legacy_provider_requirement;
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
use crate::rule::{Check, Docs, Group, Rule};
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
        Rule::new(Group::Refactor, &loose_variable_type::DOCS, Check::Module(Arc::new(loose_variable_type::check))),
        Rule::new(Group::Refactor, &slash_comment::DOCS, Check::Module(Arc::new(slash_comment::check))),
        Rule::new(
            Group::Refactor,
            &legacy_provider_requirement::DOCS,
            Check::Module(Arc::new(legacy_provider_requirement::check)),
        ),
        Rule::new(Group::Refactor, &unused_local::DOCS, Check::Module(Arc::new(unused_local::check))),
        Rule::new(Group::Refactor, &unused_data_source::DOCS, Check::Module(Arc::new(unused_data_source::check))),
        Rule::new(Group::Refactor, &unused_variable::DOCS, Check::Module(Arc::new(unused_variable::check))),
    ]
}

/// The rules that give instances keys in place of positions.
pub fn stable_key_rules(options: KeyOptions) -> [Rule; 2] {
    let rule = |docs: &Docs, recognise: rekey::Recogniser| {
        let options = options.clone();
        let check = move |model: &Model<'_>, module: &Module| rekey::findings(model, module, recognise, &options);
        Rule::new(Group::Refactor, docs, Check::Module(Arc::new(check)))
    };
    [
        rule(&count_over_list::DOCS, count_over_list::counted),
        rule(&index_keyed_for_each::DOCS, index_keyed_for_each::index_keyed),
    ]
}
