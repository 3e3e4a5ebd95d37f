//! Changes of design, which run only when selected.

mod count_over_list;
mod declarations;
mod index_keyed_for_each;
mod legacy_provider_requirement;
mod loose_variable_type;
mod moved;
mod rekey;
mod rename;
mod slash_comment;

mod unused_data_source;
mod unused_local;
mod unused_variable;
mod usage;

use std::sync::Arc;

use crate::rule::{Check, Group, Rule};

pub use rename::Rename;

pub fn rules() -> Vec<Rule> {
    vec![
        Rule::new(Group::Refactor, &count_over_list::DOCS, Check::Module(Arc::new(count_over_list::check))),
        Rule::new(Group::Refactor, &index_keyed_for_each::DOCS, Check::Module(Arc::new(index_keyed_for_each::check))),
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
