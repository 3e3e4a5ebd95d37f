//! The text that no output may show: where a sensitive value is written, and files from outside the tree.

use std::sync::Arc;

use crate::eval::Evaluation;
use crate::project::{CallerKind, ModuleId};
use crate::source::Span;
use crate::syntax::{Document, Expr, ExprKind};
use crate::terraform::{FileRole, Symbol};

/// Sorted, and none within another.
pub fn secret_spans(evaluation: &Evaluation) -> Vec<Span> {
    let project = &evaluation.project;
    let mut spans = Vec::new();
    let mut pending: Vec<(ModuleId, Symbol)> = Vec::new();
    for module in project.modules() {
        for (name, _) in module.variables() {
            if evaluation.declared(module.id, name).is_some_and(|declared| declared.is_sensitive) {
                pending.push((module.id, Symbol::Variable(*name)));
            }
        }
    }
    let calls_sensitive = |document: &&Arc<Document>| document.source.text.contains("sensitive(");
    for document in project.documents().iter().filter(calls_sensitive) {
        document.body.walk(&mut |expr| {
            for argument in expr.args_of("sensitive").unwrap_or_default() {
                add_sources(argument, project.users(document.id), &mut spans, &mut pending);
            }
        });
    }
    let mut seen = rustc_hash::FxHashSet::default();
    while let Some((module, symbol)) = pending.pop() {
        if !seen.insert((module, symbol)) {
            continue;
        }
        let name = symbol.name();
        let mut sources: Vec<(ModuleId, &Expr)> = Vec::new();
        if let Symbol::Variable(_) = symbol {
            let default = project.module(module).variable(name).and_then(|block| block.body.value("default"));
            sources.extend(default.map(|default| (module, default)));
            for caller in project.callers(module) {
                let Some(value) = caller.arguments.value(name) else { continue };
                match caller.kind {
                    CallerKind::Call(home) => sources.push((home, value)),
                    CallerKind::VarFile(_) | CallerKind::Test | CallerKind::Unit => spans.push(value.span),
                }
            }
        } else if let Symbol::Local(_) = symbol {
            sources.extend(project.module(module).local(name).map(|local| (module, &local.value)));
        }
        for (home, source) in sources {
            add_sources(source, &[home], &mut spans, &mut pending);
        }
    }
    // Nothing tells which part of a file that does not parse is a secret.
    let unread = project.documents().iter().filter(|document| document.error.is_some());
    for document in unread {
        let may_hold_secrets = match project.file(document.id).role {
            FileRole::Variables | FileRole::Terragrunt => project
                .users(document.id)
                .iter()
                .any(|user| !project.module(*user).is_complete || seen.iter().any(|(module, _)| module == user)),
            FileRole::Configuration | FileRole::Test | FileRole::Template => document.source.text.contains("sensitive"),
        };
        if may_hold_secrets {
            spans.push(Span::new(document.id, 0..document.source.text.len()));
        }
    }
    let foreign = project.documents().iter().filter(|document| project.file(document.id).is_foreign);
    spans.extend(foreign.map(|document| Span::new(document.id, 0..document.source.text.len())));
    spans.sort_by_key(|span| (span.file, span.start, std::cmp::Reverse(span.end)));
    spans.dedup_by(|later, earlier| earlier.contains(*later));
    spans
}

/// Adds the literals in a sensitive expression, and the declarations that it reads in each of `homes`.
fn add_sources(source: &Expr, homes: &[ModuleId], spans: &mut Vec<Span>, pending: &mut Vec<(ModuleId, Symbol)>) {
    source.walk(&mut |part| {
        if matches!(part.kind, ExprKind::String(_) | ExprKind::Number(_) | ExprKind::Template(_)) {
            spans.push(part.span);
        } else if let Some(symbol) = Symbol::named_by(part) {
            pending.extend(homes.iter().map(|home| (*home, symbol)));
        }
    });
}
