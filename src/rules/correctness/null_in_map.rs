//! A map argument holds a null that the service refuses.

use crate::edit::{Edit, Evidence, Fix, attribute_step, key_text, parenthesised};
use crate::eval::{Input, Oddity, Problem, Refusal, Role, evaluate_standalone};
use crate::project::{Hop, Module, Repetition, Symbol};
use crate::rules::repair::blame::{blame, blame_input, code, input_path};
use crate::rules::repair::defaults::{
    Fallback, KeptDefaults, allows_absence, declarable, declared, needing_optional, revived, with_default,
};
use crate::rules::repair::demand::{Demand, demand};
use crate::rules::repair::elements::{
    as_list, attribute_read, container, counted_over, definition, each_uses, elements_have, enclosing_block, grouping,
    is_singleton, is_switched, iterated_block, named_block, shape_of, without_toset,
};
use crate::rules::repair::flatten::{children_path, flatten_then_map};
use crate::rules::repair::keys::{Join, Key, candidates};
use crate::rules::repair::nesting::{flattened, holds_lists, is_list, without_brackets, without_outer_brackets};
use crate::rules::repair::reshape::{as_one, empty, fits, reshaped};
use crate::rules::repair::validation::{in_condition, iterated, negation, only_relaxes, over_each, passing_null};
use crate::rules::repair::variable::{Slot, part, written_key, written_part};
use crate::rules::spelling::{misspelling_of, nearest};
use crate::rules::{Cx, Docs, Finding, Incident, Standing};
use crate::source::{Span, quote};
use crate::syntax::{
    BinaryOp, Binder, Block, Call, Expr, ExprKind, For, Part, Precedence, Site, UnaryOp, is_identifier,
};
use crate::value::{Kind, Mismatch, MismatchKind, Name, Shape, Step, Truth, Type, Value, convert};

pub const DOCS: Docs = Docs {
    name: "null-in-map",
    summary: "A map argument holds a null that the service refuses",
    explanation: "The plan succeeds, and the apply then fails. The fix leaves the null entries out. The arguments are \
        listed in `rules/null-free-maps.hcl`.",
    caveat: "Always safe.",
    before: r#"
resource "aws_codepipeline" "delivery" {
  stage {
    action {
      configuration = { ProjectName = "shop", BranchName = null }
    }
  }
}
"#,
    after: r#"
resource "aws_codepipeline" "delivery" {
  stage {
    action {
      configuration = { for key, value in { ProjectName = "shop", BranchName = null } : key => value if value != null }
    }
  }
}
"#,
};

pub fn check(cx: &Cx<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let Problem::NullInMap = incident.problem else { return None };
    let map = cx.expr(incident.site)?;
    let (name, null) = incident.found.entries()?.iter().find(|entry| entry.1.is_null())?;
    let (key, value) = (cx.edit.fresh_name("key", map), cx.edit.fresh_name("value", map));
    let space = if cx.text(map.span).contains('\n') { "\n" } else { " " };
    let edits = cx.edit.wrap(
        map,
        &format!("{{{space}for {key}, {value} in "),
        &format!(" : {key} => {value} if {value} != null{space}}}"),
    );
    let finding = Finding::new(
        map.span,
        format!("the entry {} is null, which the service refuses at apply", incident.quote(name)),
    );
    Some(
        finding.related(null.origin, "the null comes from here").fix(Fix::evident("leave the null entries out", edits)),
    )
}

/// The arguments that must hold no null.
pub fn arguments() -> &'static [crate::eval::NullFreeMap] {
    static ARGUMENTS: std::sync::LazyLock<Vec<crate::eval::NullFreeMap>> = std::sync::LazyLock::new(|| {
        let source = crate::source::Source::new(
            "null-free-maps.hcl",
            include_str!("../../../rules/null-free-maps.hcl").to_owned(),
        );
        let table = crate::syntax::Document::parse(
            crate::source::FileId::DETACHED,
            source,
            &crate::project::FileRole::Configuration,
        );
        let argument = |block: &Block| {
            Some(crate::eval::NullFreeMap {
                resource: block.label(0)?.to_owned(),
                path: block.label(1)?.split('.').map(str::to_owned).collect(),
            })
        };
        table.body.blocks_of("argument").filter_map(argument).collect()
    });
    &ARGUMENTS
}
