//! Code that works, and has a plainer form today.

mod legacy_index;
mod legacy_splat;
mod quoted_reference;

use std::sync::{Arc, LazyLock};

use super::Rule;
use crate::rule::{Check, Finding, Group};
use crate::rule_language::{self, Requires};
use crate::semantic::Model;
use crate::source::Source;
use crate::syntax::{Expr, Form};

const PACK: &str = include_str!("../../../rules/modernize.hcl");

/// These rules write syntax that Terraform 0.11 does not have.
static SINCE_0_12: LazyLock<Requires> = LazyLock::new(|| Requires::engine(">= 0.12"));

pub fn rules() -> Vec<Rule> {
    // The tests load this same file, and show any fault in it.
    let pack = rule_language::load(Source::new("rules/modernize.hcl", PACK.to_owned())).unwrap_or_default();
    let coded = [
        Rule::new(Group::Modernize, &legacy_splat::DOCS, since_0_12(&[Form::Splat], legacy_splat::check)),
        Rule::new(Group::Modernize, &legacy_index::DOCS, since_0_12(&[Form::Index], legacy_index::check)),
        Rule::new(
            Group::Modernize,
            &quoted_reference::DOCS,
            since_0_12(&[Form::String, Form::Template], quoted_reference::check),
        ),
    ];
    pack.into_iter().map(|definition| Arc::unwrap_or_clone(definition.rule)).chain(coded).collect()
}

fn since_0_12(forms: &[Form], check: fn(&Model<'_>, &Expr) -> Option<Finding>) -> Check {
    Check::on(forms, move |model, expr| SINCE_0_12.apply(model.project, check(model, expr)?))
}
