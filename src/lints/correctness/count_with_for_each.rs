//! A block has both `count` and `for_each`.

use crate::project::Module;
use crate::rule::{Docs, Finding};
use crate::semantic::Model;

pub const DOCS: Docs = Docs {
    name: "count-with-for-each",
    summary: "A block has both `count` and `for_each`",
    explanation: "Only one of them can make the instances. To switch a `for_each` off, give it an empty collection.",
    caveat: "There is no fix: the two give different addresses.",
    before: r#"
resource "terraform_data" "zone" {
  count    = 1
  for_each = toset(["a", "b"])
}
"#,
    after: "",
};

pub fn check(_: &Model<'_>, module: &Module) -> Vec<Finding> {
    let repeated = module.blocks().filter(|(symbol, _)| symbol.has_instances());
    let finding = |(symbol, block): (_, &crate::syntax::Block)| {
        let (count, for_each) = (block.count_argument()?.key.span, block.for_each_argument()?.key.span);
        let finding = Finding::new(count.max(for_each), format!("`{symbol}` has both `count` and `for_each`"));
        Some(finding.related(count.min(for_each), "this makes its instances already"))
    };
    repeated.filter_map(finding).collect()
}
