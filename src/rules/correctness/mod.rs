//! Code that Terraform or the service refuses.

mod attribute_of_collection;
mod attribute_of_key;
mod collection_given_element;
mod collection_in_template;
mod duplicate_key;
mod failed_validation;
mod inconsistent_conditional;
mod index_out_of_range;
mod invalid_argument;
mod invalid_for_each;
mod invalid_index;
mod invalid_operand;
mod invalid_type;
mod invalid_validation;
mod iterator_without_value;
mod list_given_map;
mod list_of_single_key_maps;
mod lookup_in_group;
mod loop_needs_flatten;
mod missing_attribute;
mod missing_instance_key;
mod mixed_elements;
mod non_constant_value;
pub mod null_in_map;
mod null_value;
mod object_iterated;
mod splat_on_for_each;
mod type_mismatch;
mod undeclared_name;
mod unknown_attribute;
mod unknown_function;
mod wrong_iterator;

use super::{Check, Docs, FaultCheck, Group, Rule};

/// A fault goes to the first rule that takes it, so the more particular come first.
const RULES: [(&Docs, FaultCheck); 32] = [
    (&list_of_single_key_maps::DOCS, list_of_single_key_maps::check),
    (&loop_needs_flatten::DOCS, loop_needs_flatten::check),
    (&list_given_map::DOCS, list_given_map::check),
    (&collection_given_element::DOCS, collection_given_element::check),
    (&missing_attribute::DOCS, missing_attribute::check),
    (&mixed_elements::DOCS, mixed_elements::check),
    (&type_mismatch::DOCS, type_mismatch::check),
    (&iterator_without_value::DOCS, iterator_without_value::check),
    (&attribute_of_key::DOCS, attribute_of_key::check),
    (&wrong_iterator::DOCS, wrong_iterator::check),
    (&missing_instance_key::DOCS, missing_instance_key::check),
    (&splat_on_for_each::DOCS, splat_on_for_each::check),
    (&lookup_in_group::DOCS, lookup_in_group::check),
    (&object_iterated::DOCS, object_iterated::check),
    (&invalid_index::DOCS, invalid_index::check),
    (&attribute_of_collection::DOCS, attribute_of_collection::check),
    (&index_out_of_range::DOCS, index_out_of_range::check),
    (&unknown_attribute::DOCS, unknown_attribute::check),
    (&undeclared_name::DOCS, undeclared_name::check),
    (&invalid_for_each::DOCS, invalid_for_each::check),
    (&duplicate_key::DOCS, duplicate_key::check),
    (&null_value::DOCS, null_value::check),
    (&null_in_map::DOCS, null_in_map::check),
    (&invalid_validation::DOCS, invalid_validation::check),
    (&failed_validation::DOCS, failed_validation::check),
    (&collection_in_template::DOCS, collection_in_template::check),
    (&inconsistent_conditional::DOCS, inconsistent_conditional::check),
    (&unknown_function::DOCS, unknown_function::check),
    (&invalid_argument::DOCS, invalid_argument::check),
    (&invalid_operand::DOCS, invalid_operand::check),
    (&invalid_type::DOCS, invalid_type::check),
    (&non_constant_value::DOCS, non_constant_value::check),
];

pub fn rules() -> Vec<Rule> {
    RULES.into_iter().map(|(docs, check)| Rule::new(Group::Correctness, docs, Check::Fault(check))).collect()
}
