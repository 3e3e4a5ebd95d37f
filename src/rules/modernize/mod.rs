//! Code that works, and has a plainer form today.

mod legacy_index;
mod legacy_splat;
mod quoted_reference;

use std::sync::{Arc, LazyLock};

use super::language::{self, Requires};
use super::{Check, Cx, Finding, Group, Rule};
use crate::source::Source;
use crate::syntax::Expr;

const PACK: &str = include_str!("../../../rules/modernize.hcl");

/// These rules write syntax that Terraform 0.11 does not have.
static SINCE_0_12: LazyLock<Requires> = LazyLock::new(|| Requires::engine(">= 0.12"));

pub fn rules() -> Vec<Rule> {
    // The tests load this same file, and show any fault in it.
    let pack = language::load(Source::new("rules/modernize.hcl", PACK.to_owned())).unwrap_or_default();
    let coded = [
        Rule::new(Group::Modernize, &legacy_splat::DOCS, since_0_12(legacy_splat::check)),
        Rule::new(Group::Modernize, &legacy_index::DOCS, since_0_12(legacy_index::check)),
        Rule::new(Group::Modernize, &quoted_reference::DOCS, Check::Module(Arc::new(quoted_reference::check))),
    ];
    pack.into_iter().map(|definition| Arc::unwrap_or_clone(definition.rule)).chain(coded).collect()
}

fn since_0_12(check: impl Fn(&Cx<'_>, &Expr) -> Option<Finding> + Send + Sync + 'static) -> Check {
    Check::Expr(Arc::new(move |cx, expr| SINCE_0_12.apply(cx.project, check(cx, expr)?)))
}
