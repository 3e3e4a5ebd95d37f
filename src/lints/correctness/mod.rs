//! Code that Terraform or the service refuses.

pub mod argument_type;
pub mod attribute_of_collection;
pub mod attribute_of_key;
pub mod block_or_argument;
pub mod byte_order_mark;
pub mod collection_given_element;
pub mod collection_in_template;
mod count_with_for_each;
mod dependency_cycle;
mod duplicate_declaration;
pub mod duplicate_key;
pub mod failed_validation;
pub mod inconsistent_conditional;
pub mod index_out_of_range;
pub mod invalid_argument;
pub mod invalid_for_each;
pub mod invalid_index;
pub mod invalid_operand;
pub mod invalid_type;
pub mod invalid_validation;
pub mod iterator_without_value;
pub mod list_given_map;
pub mod list_of_single_key_maps;
pub mod lookup_in_group;
pub mod loop_needs_flatten;
pub mod malformed_dynamic;
pub mod missing_argument;
pub mod missing_attribute;
pub mod missing_instance_key;
mod missing_module;
pub mod mixed_elements;
pub mod non_constant_value;
pub mod null_in_map;
pub mod null_value;
pub mod object_iterated;
pub mod splat_on_for_each;
pub mod template_variable;
pub mod type_mismatch;
pub mod undeclared_name;
pub mod unknown_argument;
pub mod unknown_attribute;
pub mod unknown_function;
pub mod unparsable_input;
pub mod wrong_iterator;

use std::sync::Arc;

use crate::project::Module;
use crate::rule::{Check, FaultRule, Finding, Group, Rule};
use crate::semantic::Model;

const RULES: &[FaultRule] = &[
    argument_type::RULE,
    attribute_of_collection::RULE,
    attribute_of_key::RULE,
    block_or_argument::RULE,
    byte_order_mark::RULE,
    collection_given_element::RULE,
    collection_in_template::RULE,
    duplicate_key::RULE,
    failed_validation::RULE,
    inconsistent_conditional::RULE,
    index_out_of_range::RULE,
    invalid_argument::RULE,
    invalid_for_each::RULE,
    invalid_index::RULE,
    invalid_operand::RULE,
    invalid_type::RULE,
    invalid_validation::RULE,
    iterator_without_value::RULE,
    list_given_map::RULE,
    list_of_single_key_maps::RULE,
    lookup_in_group::RULE,
    loop_needs_flatten::RULE,
    malformed_dynamic::RULE,
    missing_argument::RULE,
    missing_attribute::RULE,
    missing_instance_key::RULE,
    mixed_elements::RULE,
    non_constant_value::RULE,
    null_in_map::RULE,
    null_value::RULE,
    object_iterated::RULE,
    splat_on_for_each::RULE,
    template_variable::RULE,
    type_mismatch::RULE,
    undeclared_name::RULE,
    unknown_argument::RULE,
    unknown_attribute::RULE,
    unknown_function::RULE,
    unparsable_input::RULE,
    wrong_iterator::RULE,
];

pub fn rules() -> Vec<Rule> {
    let of_module = |docs, check: fn(&Model<'_>, &Module) -> Vec<Finding>| {
        Rule::new(Group::Correctness, docs, Check::Module(Arc::new(check)))
    };
    let searching = [
        of_module(&count_with_for_each::DOCS, count_with_for_each::check),
        of_module(&dependency_cycle::DOCS, dependency_cycle::check),
        of_module(&duplicate_declaration::DOCS, duplicate_declaration::check),
        of_module(&missing_module::DOCS, missing_module::check),
    ];
    let mut rules: Vec<Rule> = RULES.iter().map(Rule::of_faults).chain(searching).collect();
    rules.sort_by(|a, b| a.name.cmp(&b.name));
    rules
}
