//! The workspaces that a root's own lookups by `terraform.workspace` show.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Declaration, Module};
use crate::source::FileId;
use crate::syntax::{Document, Expr, ExprKind, Name};
use crate::terraform::Symbol;

/// A table with more keys than this is hardly one of workspaces.
const MAX_WORKSPACES: usize = 32;

#[derive(Default)]
pub struct Workspaces {
    pub names: BTreeSet<Name>,
    /// Whether the root fails in any other.
    pub are_all: bool,
}

impl Workspaces {
    /// A key that one table has and another lacks may be a leftover, so only those of all tables count.
    pub fn of(module: &Module, var_files: &[FileId], documents: &[Arc<Document>]) -> Self {
        let mentions_it = |file: &FileId| documents[file.index()].source.text.contains(".workspace");
        if !module.files.iter().any(mentions_it) {
            return Self::default();
        }
        let tables = Tables { module, var_files, documents };
        let (mut needed, mut optional): (Option<BTreeSet<Name>>, _) = (None, BTreeSet::new());
        let mut are_all = false;
        for declaration in module.declarations.values() {
            declaration.walk(&mut |expr| {
                let Some((table, keys)) = tables.looked_up_by(expr) else { return };
                if expr.args_of("lookup").is_some_and(|args| args.len() > 2) {
                    optional.extend(keys);
                    return;
                }
                let is_fixed = !matches!(Symbol::named_by(table), Some(Symbol::Variable(_)));
                are_all |= is_fixed && matches!(declaration, Declaration::Local(local) if is_sure(&local.value, expr));
                needed = Some(needed.take().map_or(keys.clone(), |known| &known & &keys));
            });
        }
        // Such a key holds what the others fall back on, and may still be used as a workspace.
        let mut names = needed.unwrap_or(optional);
        let is_fallback = |name: &Name| matches!(name.as_str(), "default" | "defaults" | "common" | "base" | "all");
        are_all &= names.extract_if(.., is_fallback).count() == 0;
        match names {
            names if names.is_empty() || names.len() > MAX_WORKSPACES => Self::default(),
            names => Self { are_all: are_all && tables.agree_on(&names), names },
        }
    }

    /// The one that a stack of var files is named after: `prod` for `prod.tfvars`, or for `env/prod/main.tfvars`.
    pub fn namesake(&self, stack: &str) -> Option<Name> {
        let stem = stack.rsplit(" + ").next()?.trim_end_matches(".json").trim_end_matches(".tfvars");
        stem.rsplit(['/', '\\']).find_map(|part| self.names.get(part)).cloned()
    }
}

struct Tables<'a> {
    module: &'a Module,
    var_files: &'a [FileId],
    documents: &'a [Arc<Document>],
}

impl Tables<'_> {
    /// The table and its keys, if `expr` reads one by the workspace.
    fn looked_up_by<'e>(&self, expr: &'e Expr) -> Option<(&'e Expr, BTreeSet<Name>)> {
        let (table, key) = expr.as_keyed_read()?;
        let key = self.definition(key);
        if !key.is_path("terraform", "workspace") && !key.is_path("tofu", "workspace") {
            return None;
        }
        let items = match Symbol::named_by(table.bare()) {
            Some(Symbol::Variable(name)) => {
                let given = self.var_files.iter().rev().find_map(|file| self.documents[file.index()].body.value(&name));
                given.or_else(|| self.module.variable(&name)?.body.value("default"))?.as_object()?
            }
            _ => self.definition(table).as_object()?,
        };
        Some((table.bare(), items.iter().map(|item| item.key.as_str().map(Name::from)).collect::<Option<_>>()?))
    }

    /// Whether no table has a further key, which a lookup behind a condition might let work.
    fn agree_on(&self, names: &BTreeSet<Name>) -> bool {
        let mut agree = true;
        for declaration in self.module.declarations.values() {
            declaration.walk(&mut |expr| {
                agree &= self.looked_up_by(expr).is_none_or(|(_, keys)| keys.is_subset(names));
            });
        }
        agree
    }

    fn definition<'e>(&'e self, expr: &'e Expr) -> &'e Expr {
        match Symbol::named_by(expr.bare()) {
            Some(Symbol::Local(name)) => self.module.local(&name).map_or(expr, |local| &local.value).bare(),
            _ => expr.bare(),
        }
    }
}

/// Whether `whole` fails whenever `part` does.
fn is_sure(whole: &Expr, part: &Expr) -> bool {
    let may_hide = |expr: &Expr| match &expr.kind {
        ExprKind::Call(call) => matches!(call.name(), "try" | "can"),
        ExprKind::Conditional(_) | ExprKind::For(_) | ExprKind::Binary(..) | ExprKind::Template(_) => true,
        _ => false,
    };
    !whole.any(|expr| expr.span.contains(part.span) && may_hide(expr))
}
