//! Gives each fault to a rule. The match has no wildcard, so a new kind of fault needs a rule before it compiles.

use super::correctness::{
    argument_type, attribute_of_collection, attribute_of_key, block_or_argument, byte_order_mark,
    collection_given_element, collection_in_template, duplicate_key, failed_validation, inconsistent_conditional,
    index_out_of_range, invalid_argument, invalid_for_each, invalid_index, invalid_operand, invalid_type,
    invalid_validation, iterator_without_value, list_given_map, list_of_single_key_maps, lookup_in_group,
    loop_needs_flatten, malformed_dynamic, missing_argument, missing_attribute, missing_instance_key, mixed_elements,
    non_constant_value, null_in_map, null_value, object_iterated, splat_on_for_each, template_variable, type_mismatch,
    undeclared_name, unknown_argument, unknown_attribute, unknown_function, unparsable_input, wrong_iterator,
};
use super::offered::is_dismissed;
use super::suspicious::{
    constant_comparison, contains_collection, defeated_default, dropped_attribute, impossible_key,
    merge_overwrites_groups, misspelt_input, misspelt_key, null_overrides_default, packed_list, untyped_input,
};
use crate::eval::{Flaw, Oddity, Problem, Refusal, Role};
use crate::rule::{FaultRule, Finding};
use crate::semantic::{Incident, Model};

/// The rules that are asked about a fault, the more particular first, and what holds if none of them takes it.
struct Assignment {
    rules: &'static [FaultRule],
    otherwise: Unclaimed,
}

enum Unclaimed {
    /// The engine refuses the code whatever the cause, so the last rule reports that much.
    Reported,
    /// It may be no mistake.
    Quiet,
}

/// Mistakes that can make nearly anything fail, so that they are asked about every error first.
const GENERAL_CAUSES: &[FaultRule] =
    &[byte_order_mark::RULE, list_of_single_key_maps::RULE, iterator_without_value::RULE];

/// The rule that explains a fault, and its finding without fixes.
pub fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<(&'static FaultRule, Finding)> {
    let Assignment { rules, otherwise } = assignment(model, incident);
    let general = if incident.problem.is_error() && !rules.is_empty() { GENERAL_CAUSES } else { &[] };
    for rule in general.iter().chain(rules) {
        if let Some(finding) = (rule.diagnose)(model, incident) {
            return Some((rule, finding));
        }
    }
    let Unclaimed::Reported = otherwise else { return None };
    let rule = rules.last()?;
    let (first, rest) = rule.docs.summary.split_at_checked(1)?;
    Some((rule, Finding::new(incident.site, first.to_lowercase() + rest)))
}

fn assignment(model: &Model<'_>, incident: &Incident<'_>) -> Assignment {
    let rules: &[FaultRule] = match &incident.problem {
        _ if is_dismissed(model, incident) => return quiet_unless(&[]),
        // A generated file may declare it, and a missing file is reported only once.
        Problem::Undeclared(_) => return quiet_unless(&[wrong_iterator::RULE, undeclared_name::RULE]),
        Problem::Refused(given) if failed_validation::is_on_purpose(model, incident, *given) => {
            return quiet_unless(&[]);
        }
        Problem::MissingArgument(name) if missing_argument::is_misspelt(model, incident, name) => {
            return quiet_unless(&[]);
        }
        Problem::Odd(oddity) => return quiet_unless(for_oddity(oddity)),

        Problem::MissingInstanceKey | Problem::UnexpectedInstanceKey => &[missing_instance_key::RULE],
        Problem::SplatOnForEach => &[splat_on_for_each::RULE],
        Problem::MisplacedIterator => &[wrong_iterator::RULE],
        Problem::Argument(_) => &[loop_needs_flatten::RULE, argument_type::RULE],
        Problem::Structure(flaw) => for_flaw(flaw),
        Problem::NoSuchKey(_) => &[
            loop_needs_flatten::RULE,
            wrong_iterator::RULE,
            splat_on_for_each::RULE,
            lookup_in_group::RULE,
            object_iterated::RULE,
            invalid_index::RULE,
            attribute_of_collection::RULE,
            index_out_of_range::RULE,
            unknown_attribute::RULE,
        ],
        Problem::NoAttributes(_) => &[
            loop_needs_flatten::RULE,
            attribute_of_key::RULE,
            wrong_iterator::RULE,
            lookup_in_group::RULE,
            object_iterated::RULE,
            invalid_index::RULE,
            attribute_of_collection::RULE,
            unknown_attribute::RULE,
        ],
        Problem::NotIndexable => &[
            attribute_of_key::RULE,
            object_iterated::RULE,
            invalid_index::RULE,
            attribute_of_collection::RULE,
            invalid_operand::RULE,
        ],
        Problem::OutOfRange(_) => &[index_out_of_range::RULE],
        Problem::Null(_) => &[null_value::RULE],
        Problem::WrongType(role) => for_wrong_type(*role),
        Problem::DuplicateKey(_) => &[duplicate_key::RULE],
        Problem::Inconsistent(_) => &[inconsistent_conditional::RULE],
        Problem::Call(_, refusal) => for_refusal(refusal),
        Problem::Input(_) => &[
            loop_needs_flatten::RULE,
            list_given_map::RULE,
            collection_given_element::RULE,
            missing_attribute::RULE,
            mixed_elements::RULE,
            type_mismatch::RULE,
        ],
        Problem::NotConstant => &[non_constant_value::RULE],
        Problem::InvalidType => &[invalid_type::RULE],
        Problem::Refused(_) => &[failed_validation::RULE],
        Problem::IgnoresVariable => &[invalid_validation::RULE],
        Problem::UnknownArgument(_) => &[undeclared_name::RULE],
        Problem::MissingArgument(_) | Problem::NoBlocks(_) => &[missing_argument::RULE],
        Problem::UnparsableInput(_) => &[unparsable_input::RULE],
        Problem::NullInMap => &[null_in_map::RULE],
    };
    Assignment { rules, otherwise: Unclaimed::Reported }
}

fn quiet_unless(rules: &'static [FaultRule]) -> Assignment {
    Assignment { rules, otherwise: Unclaimed::Quiet }
}

fn for_wrong_type(role: Role) -> &'static [FaultRule] {
    match role {
        Role::Template => &[loop_needs_flatten::RULE, collection_in_template::RULE],
        Role::Key => &[loop_needs_flatten::RULE, invalid_operand::RULE],
        Role::ForEach | Role::ForEachElement => &[invalid_for_each::RULE],
        Role::Validation => &[invalid_validation::RULE, invalid_operand::RULE],
        Role::Base | Role::Number | Role::Bool | Role::Collection | Role::Count | Role::DynamicForEach => {
            &[invalid_operand::RULE]
        }
    }
}

fn for_flaw(flaw: &Flaw) -> &'static [FaultRule] {
    match flaw {
        Flaw::UnknownType | Flaw::UnknownName(_) | Flaw::ReadOnly | Flaw::RepeatedBlock => &[unknown_argument::RULE],
        Flaw::BlockAsArgument | Flaw::ArgumentAsBlock => &[block_or_argument::RULE],
        Flaw::MissingArgument(_) | Flaw::MissingBlock(_) => &[missing_argument::RULE],
        Flaw::MalformedDynamic => &[malformed_dynamic::RULE],
    }
}

fn for_refusal(refusal: &Refusal) -> &'static [FaultRule] {
    match refusal {
        Refusal::Undefined => &[unknown_function::RULE],
        Refusal::Unpassed(_) => &[template_variable::RULE],
        Refusal::Null { .. } => &[null_value::RULE],
        Refusal::EmptyList => &[index_out_of_range::RULE],
        Refusal::MissingKey(_) => &[invalid_index::RULE, attribute_of_collection::RULE, unknown_attribute::RULE],
        // The first argument of `lookup` and `element` is what they read from.
        Refusal::Argument { index: 0, .. } => &[
            loop_needs_flatten::RULE,
            attribute_of_key::RULE,
            lookup_in_group::RULE,
            object_iterated::RULE,
            invalid_index::RULE,
            attribute_of_collection::RULE,
            invalid_argument::RULE,
        ],
        Refusal::Argument { .. } => &[loop_needs_flatten::RULE, invalid_argument::RULE],
        Refusal::Value(_) => &[invalid_validation::RULE, invalid_argument::RULE],
        Refusal::Arity { .. } | Refusal::Mixed | Refusal::DefaultType | Refusal::AllEmpty => &[invalid_argument::RULE],
    }
}

/// The code plans, and each of these rules knows the idioms in which that is meant.
fn for_oddity(oddity: &Oddity) -> &'static [FaultRule] {
    match oddity {
        Oddity::NeverEqual(_) => &[constant_comparison::RULE],
        Oddity::NeverContained(_) => &[contains_collection::RULE],
        Oddity::DefeatedDefault => &[defeated_default::RULE],
        // `lookup(iterator, "name", default)` does not fail, but always gives the default.
        Oddity::ImpossibleKey(_) => &[iterator_without_value::RULE, impossible_key::RULE],
        Oddity::Dropped(_) => &[dropped_attribute::RULE],
        Oddity::Overwritten(_) => &[merge_overwrites_groups::RULE],
        Oddity::NearKey(..) => &[byte_order_mark::RULE, misspelt_key::RULE],
        Oddity::NullOverDefault(_) => &[null_overrides_default::RULE],
        Oddity::UntypedInput(_) => &[untyped_input::RULE],
        Oddity::MisspeltInput { .. } => &[misspelt_input::RULE],
        Oddity::PackedList => &[packed_list::RULE],
    }
}
