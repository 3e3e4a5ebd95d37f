use super::usage::Usage;
use crate::project::Module;
use crate::rule::{Docs, Finding};
use crate::semantic::Model;
use crate::syntax::Block;
use crate::terraform::Symbol;

pub const DOCS: Docs = Docs {
    name: "unused-data-source",
    summary: "Nothing reads a data source",
    explanation: "It is read on every plan, which takes time and permissions, and its result goes nowhere. One with \
        a `precondition` or `postcondition` is a check, and is not reported.",
    caveat: "The fix is always unsafe: reading a data source can write a file, run a program, or stop a plan when \
        something does not exist.",
    before: r#"
data "terraform_remote_state" "network" {
  count   = 0
  backend = "local"
}

output "name" {
  value = "api"
}
"#,
    after: r#"
output "name" {
  value = "api"
}
"#,
};

pub fn check(model: &Model<'_>, module: &Module) -> Vec<Finding> {
    let Some(usage) = Usage::of(model, module) else { return Vec::new() };
    let finding = |block: &Block| {
        let symbol = Symbol::declared_by(block).filter(|symbol| usage.is_unread(symbol))?;
        if block.body.blocks_of("lifecycle").any(|lifecycle| !lifecycle.body.blocks.is_empty()) {
            return None;
        }
        let fix = model
            .edit()
            .remove_all(format!("remove {symbol}"), [block.span])
            .unsafe_because("reading it may have an effect, or prove that something exists");
        Some(Finding::new(block.header(), format!("{symbol} is never used")).fix(fix))
    };
    usage.blocks("data").filter_map(finding).collect()
}
