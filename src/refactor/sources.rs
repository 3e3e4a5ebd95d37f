//! All that an expression's value is computed from, across locals, variables and outputs.

use indexmap::IndexSet;

use crate::project::{CallerKind, ModuleId, Project};
use crate::syntax::Expr;
use crate::terraform::Symbol;

/// The declarations that `expr` reads at any remove, nearest first. It stops at resources, data sources and the calls
/// whose modules are out of sight; other calls stand for those of their outputs that are read.
pub fn sources(project: &Project, module: ModuleId, expr: &Expr) -> IndexSet<(ModuleId, Symbol)> {
    let mut found = IndexSet::new();
    add_reads(project, module, expr, &mut found);
    let mut next = 0;
    while let Some((home, symbol)) = found.get_index(next).cloned() {
        next += 1;
        let name = symbol.name();
        match &symbol {
            Symbol::Local(_) => {
                if let Some(local) = project.module(home).local(name) {
                    add_reads(project, home, &local.value, &mut found);
                }
            }
            Symbol::Output(_) => {
                if let Some(value) = project.module(home).output_value(name) {
                    add_reads(project, home, value, &mut found);
                }
            }
            Symbol::Variable(_) => {
                for caller in project.callers(home) {
                    let (CallerKind::Call(parent), Some(value)) = (caller.kind, caller.arguments.value(name)) else {
                        continue;
                    };
                    add_reads(project, parent, value, &mut found);
                    if let Some(for_each) =
                        caller.arguments.value("for_each").filter(|_| value.any(|it| it.as_name() == Some("each")))
                    {
                        add_reads(project, parent, for_each, &mut found);
                    }
                }
            }
            Symbol::Call(_) | Symbol::Resource { .. } => {}
        }
    }
    found
}

fn add_reads(project: &Project, home: ModuleId, expr: &Expr, found: &mut IndexSet<(ModuleId, Symbol)>) {
    if let Some(symbol) = Symbol::named_by(expr).filter(|symbol| project.module(home).declarations.contains_key(symbol))
    {
        if let Some(callee) = project.callee_named(home, &symbol) {
            let outputs = callee.declarations.keys().filter(|symbol| matches!(symbol, Symbol::Output(_)));
            found.extend(outputs.map(|output| (callee.id, *output)));
        } else {
            found.insert((home, symbol));
        }
    } else if let Some(member) = expr.as_member().filter(|_| expr.base().is_some())
        && let Some(callee) = Symbol::named_by(member.base).and_then(|call| project.callee_named(home, &call))
        && callee.output_value(member.name).is_some()
    {
        found.insert((callee.id, Symbol::Output(member.name.into())));
    } else {
        expr.each_child(&mut |child| add_reads(project, home, child, found));
    }
}
