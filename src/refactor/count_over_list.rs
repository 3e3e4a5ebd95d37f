//! `count = length(list)`, which ties each instance to a position in the list.

use super::rekey::{self, Form, MAX_HOPS, Positional, through_gates};
use crate::project::Module;
use crate::rule::Docs;
use crate::semantic::Model;
use crate::syntax::{Block, Expr, ExprKind};
use crate::terraform::Symbol;

pub const DOCS: Docs = Docs {
    name: "count-over-list",
    summary: "`count = length(list)` ties each instance to a position in the list",
    explanation: "Removing or inserting an element shifts all later ones, so the plan changes or replaces instances \
        that nobody touched. The fix turns `count` into `for_each` with a key taken from each element, writes a \
        `moved` block for each instance, and rewrites the references so that lists keep their order. Blocks that \
        index one another over the same list change together.",
    caveat: "The fix is unsafe: its `moved` blocks are right only for the lists that tfmod can see. There is none \
        where keys are repeated or sensitive. Unknown keys need `--state`, and var files that disagree on the element \
        at an index need `--moves-script`.",
    before: r#"
locals {
  users = ["zoe"]
}

resource "terraform_data" "user" {
  count = length(local.users)
  input = local.users[count.index]
}
"#,
    after: r#"
locals {
  users = ["zoe"]
}

resource "terraform_data" "user" {
  for_each = toset(local.users)
  input    = each.value
}

moved {
  from = terraform_data.user[0]
  to   = terraform_data.user["zoe"]
}
"#,
};

pub fn counted<'a>(
    model: &Model<'a>,
    module: &'a Module,
    symbol: &'a Symbol,
    block: &'a Block,
) -> Option<Positional<'a>> {
    let argument = block.count_argument()?;
    let mut gates = Vec::new();
    let mut count = through_gates(&argument.value, &mut gates, is_zero);
    let mut leader = None;
    for _ in 0..MAX_HOPS {
        count = match (model.reference(count), count.args_of("length")) {
            (Some(Symbol::Local(name)), _) => &module.local(&name)?.value,
            (_, Some([measured])) => {
                let measured = through_gates(measured, &mut gates, Expr::is_empty_literal);
                let Some(sibling) = instances_of(model, measured) else {
                    let list = listing(model, block, measured).unwrap_or(measured);
                    return Some(Positional { symbol, block, argument, list, form: Form::Count(gates), leader });
                };
                leader.get_or_insert(sibling);
                module.block(&sibling)?.count()?
            }
            _ => return None,
        };
        count = through_gates(count, &mut gates, is_zero);
    }
    None
}

fn is_zero(expr: &Expr) -> bool {
    expr.as_number() == Some(0.0)
}

/// The block of which `expr` has one element for each instance.
fn instances_of(model: &Model<'_>, expr: &Expr) -> Option<Symbol> {
    let source = match &expr.kind {
        ExprKind::Splat(splat) => &splat.source,
        _ => expr,
    };
    model.reference(source).filter(Symbol::has_instances)
}

/// A set or map has no positions. The block gives it some with a function, as in `keys(map)[count.index]`.
fn listing<'a>(model: &Model<'a>, block: &'a Block, measured: &Expr) -> Option<&'a Expr> {
    let mut indexed = Vec::new();
    block.body.walk(&mut |expr| {
        indexed
            .extend(rekey::as_lookup(expr).filter(|(_, key)| key.bare().is_count_index()).map(|(list, _)| list.bare()));
    });
    if indexed.iter().any(|list| model.same_code(list, measured)) {
        return None;
    }
    ["keys", "tolist", "sort", "values"].iter().find_map(|function| {
        indexed
            .iter()
            .copied()
            .find(|list| matches!(list.args_of(function), Some([of]) if model.same_code(of, measured)))
    })
}
