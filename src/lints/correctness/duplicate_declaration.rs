//! A name is declared twice in one module.

use rustc_hash::FxHashMap;

use crate::project::{Declaration, Module};
use crate::rule::{Docs, Finding};
use crate::semantic::Model;
use crate::source::Span;
use crate::terraform::Symbol;

pub const DOCS: Docs = Docs {
    name: "duplicate-declaration",
    summary: "A name is declared twice in one module",
    explanation: "All the files of a directory make one module, and only an override file may declare a name again.",
    caveat: "There is no fix: only you know which one is meant. With many, the directory is taken for a collection \
        of alternatives, and reported once.",
    before: r#"
variable "region" {}

variable "region" {}
"#,
    after: "",
};

/// With more, the files are hardly meant as one module.
const MAX_REPORTED: usize = 3;

pub fn check(model: &Model<'_>, module: &Module) -> Vec<Finding> {
    let has_repeats = module.declarations.values().any(|declaration| matches!(declaration, Declaration::Repeated));
    if !has_repeats || model.project.is_fragment(module.id) {
        return Vec::new();
    }
    let mut first: FxHashMap<Symbol, Span> = FxHashMap::default();
    let mut findings = Vec::new();
    for block in module.files.iter().flat_map(|file| &model.project.document(*file).body.blocks) {
        for symbol in Symbol::all_declared_by(block) {
            if !matches!(module.declarations.get(&symbol), Some(Declaration::Repeated)) {
                continue;
            }
            let local = if let Symbol::Local(name) = &symbol { block.body.attribute(name) } else { None };
            let span = local.map_or(block.header(), |local| local.key.span);
            match first.get(&symbol) {
                Some(earlier) => findings.push(
                    Finding::new(span, format!("`{symbol}` is declared already"))
                        .related(*earlier, "it is declared here"),
                ),
                None => _ = first.insert(symbol, span),
            }
        }
    }
    if findings.len() > MAX_REPORTED {
        let note = format!("so are {} other names in this directory", findings.len() - 1);
        return findings.into_iter().take(1).map(|finding| finding.note(note.clone())).collect();
    }
    findings
}
