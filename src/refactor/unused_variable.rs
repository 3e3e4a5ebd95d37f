use super::usage::Usage;
use crate::edit::Fix;
use crate::project::{Caller, CallerKind, Module, ModuleId};
use crate::rule::{Docs, Finding};
use crate::semantic::Model;
use crate::source::Span;
use crate::syntax::Block;
use crate::terraform::Symbol;

pub const DOCS: Docs = Docs {
    name: "unused-variable",
    summary: "Nothing reads a variable",
    explanation: "Callers set it to no effect. The fix removes it together with their arguments and its entries in \
        var files. One that a test sets is not reported.",
    caveat: "The fix is always unsafe, since a caller in another repository or a `-var` flag may still set the \
        variable. There is none where a JSON file sets it.",
    before: r#"
variable "legacy_name" {
  default = "web"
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
    let callers = model.project.callers(module.id);
    let finding = |block: &Block| {
        let symbol = Symbol::declared_by(block).filter(|symbol| usage.is_unread(symbol))?;
        let setters: Vec<&Caller<'_>> =
            callers.iter().filter(|caller| caller.arguments.value(symbol.name()).is_some()).collect();
        if setters.iter().any(|caller| caller.kind == CallerKind::Test) {
            return None;
        }
        let finding = Finding::new(block.header(), format!("{symbol} is never used"));
        Some(finding.fixes(removal(model, module, &symbol, block, &setters)))
    };
    usage.blocks("variable").filter_map(finding).collect()
}

fn removal(model: &Model<'_>, module: &Module, symbol: &Symbol, block: &Block, setters: &[&Caller<'_>]) -> Option<Fix> {
    let project = model.project;
    let is_needed_by = |other: &ModuleId| *other != module.id && project.module(*other).block(symbol).is_some();
    let own = setters.iter().filter(|caller| !caller.feeds.iter().any(is_needed_by));
    let mut settings: Vec<Span> =
        own.filter_map(|caller| Some(caller.arguments.attribute(symbol.name())?.span())).collect();
    settings.sort();
    settings.dedup();
    if super::setters::are_in_reach(model, module.id, symbol.name()).is_err()
        || project.calling_modules(module.id).iter().any(|caller| !project.module(*caller).is_complete)
        || settings.iter().any(|span| project.is_json(span.file))
    {
        return None;
    }
    let fix =
        model.edit().remove_all(format!("remove {symbol} and what sets it"), [block.span].into_iter().chain(settings));
    Some(fix.unsafe_because("something that tfmod cannot see may still set it"))
}
