//! The findings that the driver makes itself, described as rules so that they can be selected and explained.

use crate::rule::{Check, Docs, Group, Rule};

pub const SYNTAX_ERROR: &str = "syntax-error";
pub const LIMIT_REACHED: &str = "limit-reached";
pub const UNUSED_SUPPRESSION: &str = "unused-suppression";

const SYNTAX: Docs = Docs {
    name: SYNTAX_ERROR,
    summary: "A file does not parse",
    explanation: "Terraform refuses the whole module. tfmod goes on with the other files and modules, but makes no \
        change that depends on seeing every reference in this one.",
    caveat: "There is no fix.",
    before: "locals {\n  zones = [\"a\", \"b\"\n}\n",
    after: "",
};

const LIMIT: Docs = Docs {
    name: LIMIT_REACHED,
    summary: "A file or an evaluation is past one of tfmod's limits",
    explanation: "Work is bounded by counts, so that every run ends quickly and gives the same result. What lies past a \
        limit reads as unknown, so mistakes there go unreported.",
    caveat: "There is no fix.",
    before: "resource \"terraform_data\" \"many\" {\n  count = 1e9\n}\n",
    after: "",
};

const SUPPRESSION: Docs = Docs {
    name: UNUSED_SUPPRESSION,
    summary: "A `tfmod-ignore` comment silences nothing",
    explanation: "The finding has gone, or the comment names the wrong rule. Left in place, it would hide the next real one.",
    caveat: "There is no fix: tfmod never removes a comment.",
    before: "locals {\n  zones = [\"a\"] # tfmod-ignore: duplicate-key\n}\n",
    after: "",
};

pub fn rules() -> Vec<Rule> {
    let groups = [(Group::Correctness, &SYNTAX), (Group::Suspicious, &LIMIT), (Group::Modernize, &SUPPRESSION)];
    groups.into_iter().map(|(group, docs)| Rule::new(group, docs, Check::Driver)).collect()
}
