//! Locals, resources or data sources are made of one another.

use crate::project::{Declaration, Module};
use crate::rule::{Docs, Finding};
use crate::semantic::Model;
use crate::syntax::{Body, Expr};
use crate::terraform::{ArgumentKind, BlockKind, Symbol};

pub const DOCS: Docs = Docs {
    name: "dependency-cycle",
    summary: "Locals, resources or data sources are made of one another",
    explanation: "The engine orders declarations by their references, whether or not a branch is taken. Module calls \
        may feed each other, since each of their variables and outputs is ordered by itself.",
    caveat: "There is no fix.",
    before: r#"
locals {
  tags = merge(local.base, { team = "shop" })
  base = merge(local.tags, { stage = "prod" })
}
"#,
    after: "",
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    New,
    OnPath,
    Done,
}

pub fn check(model: &Model<'_>, module: &Module) -> Vec<Finding> {
    let mut visits = vec![Visit::New; module.declarations.len()];
    let mut findings = Vec::new();
    for start in 0..visits.len() {
        if visits[start] != Visit::New {
            continue;
        }
        visits[start] = Visit::OnPath;
        let mut path = vec![(start, references(module, start))];
        while let Some((item, pending)) = path.last_mut() {
            let Some((next, reference)) = pending.pop() else {
                visits[*item] = Visit::Done;
                path.pop();
                continue;
            };
            match visits[next] {
                Visit::Done => {}
                // Only now is it worth asking whether a loop variable hides the name.
                _ if visits[next] == Visit::OnPath && model.reference(reference).is_none() => {}
                Visit::OnPath => {
                    let members = path.iter().map(|(item, _)| *item).skip_while(|item| *item != next).chain([next]);
                    let names: Vec<String> =
                        members.filter_map(|item| Some(module.declarations.get_index(item)?.0.to_string())).collect();
                    findings.push(Finding::new(reference.span, format!("this closes a cycle: {}", names.join(", "))));
                }
                Visit::New => {
                    visits[next] = Visit::OnPath;
                    path.push((next, references(module, next)));
                }
            }
        }
    }
    findings
}

/// The locals, resources and data sources that a declaration waits for, each once, with the reference to it.
fn references(module: &Module, item: usize) -> Vec<(usize, &Expr)> {
    let mut found = Vec::new();
    let mut add = |expr| {
        let symbol =
            Symbol::named_by(expr).filter(|symbol| matches!(symbol, Symbol::Local(_) | Symbol::Resource { .. }));
        found.extend(symbol.and_then(|symbol| module.position_of(symbol, expr.root())).map(|item| (item, expr)));
    };
    match module.declarations.get_index(item) {
        Some((_, Declaration::Local(local))) => local.value.walk(&mut add),
        Some((Symbol::Resource { .. }, Declaration::Block(block))) => {
            walk_values(BlockKind::Resource, &block.body, &mut add)
        }
        _ => {}
    }
    found.sort_by_key(|(item, _)| std::cmp::Reverse(*item));
    found.dedup_by_key(|(item, _)| *item);
    found
}

/// A provisioner or postcondition may name its own resource.
fn walk_values<'a>(kind: BlockKind, body: &'a Body, visit: &mut impl FnMut(&'a Expr)) {
    for argument in &body.attributes {
        if matches!(
            kind.argument(&argument.key.name),
            ArgumentKind::Value | ArgumentKind::Repetition | ArgumentKind::Address
        ) {
            argument.value.walk(visit);
        }
    }
    for block in body.blocks.iter().filter(|block| !kind.nested(&block.kind.name).is_meta()) {
        walk_values(kind.nested(&block.kind.name), &block.body, visit);
    }
}
