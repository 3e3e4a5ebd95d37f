//! `for_each = { for i, x in list : i => x }`, which is `count` by another name.

use super::rekey::{Form, MAX_HOPS, Positional, through_gates};
use crate::project::Module;
use crate::rule::Docs;
use crate::semantic::Model;
use crate::syntax::{Block, Expr, For};
use crate::terraform::Symbol;

pub const DOCS: Docs = Docs {
    name: "index-keyed-for-each",
    summary: "`for_each` is keyed by position in a list",
    explanation: "`{ for i, x in list : i => x }` has the weakness of `count`: removing or inserting an element shifts \
        all later ones onto other instances. The fix takes the key from each element, writes a `moved` block for each \
        instance, and rewrites the references.",
    caveat: "The fix is unsafe: its `moved` blocks are right only for the lists that tfmod can see. There is none \
        where keys are repeated or sensitive. Unknown keys need `--state`, and var files that disagree on the element \
        at an index need `--moves-script`.",
    before: r#"
locals {
  sites = [{ name = "shop", port = 80 }]
}

resource "terraform_data" "site" {
  for_each = { for i, site in local.sites : i => site }
  input    = each.value.port
}
"#,
    after: r#"
locals {
  sites = [{ name = "shop", port = 80 }]
}

resource "terraform_data" "site" {
  for_each = { for site in local.sites : site.name => site }
  input    = each.value.port
}

moved {
  from = terraform_data.site["0"]
  to   = terraform_data.site["shop"]
}
"#,
};

pub fn index_keyed<'a>(
    model: &Model<'a>,
    module: &'a Module,
    symbol: &'a Symbol,
    block: &'a Block,
) -> Option<Positional<'a>> {
    let argument = block.for_each_argument()?;
    let (mut expr, mut leader) = (argument.value.bare(), None);
    let (mut local, mut gates) = (None, Vec::new());
    for _ in 0..MAX_HOPS {
        expr = through_gates(expr, &mut gates, Expr::is_empty_literal);
        expr = match model.reference(expr) {
            Some(Symbol::Local(name)) if local.is_none() => {
                local = Some(expr);
                &module.local(&name)?.value
            }
            // Through a local, the sibling's instances would reach other readers too.
            Some(sibling) if sibling.has_instances() && local.is_none() => {
                leader.get_or_insert(sibling);
                module.block(&sibling)?.for_each()?
            }
            _ => {
                let for_ = expr.as_for().filter(|for_| is_keyed_by_position(for_))?;
                let form = Form::Loop { expr, for_, local, gates };
                return Some(Positional { symbol, block, argument, list: for_.head.collection.bare(), form, leader });
            }
        };
    }
    None
}

fn is_keyed_by_position(for_: &For) -> bool {
    let (Some(index), Some(key), false) = (&for_.head.key, &for_.key, for_.groups) else { return false };
    let key = match key.bare().args_of("tostring") {
        Some([inner]) => inner,
        _ => key,
    };
    key.bare().as_name() == Some(&index.name)
}
