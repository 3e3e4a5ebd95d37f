//! `moved` blocks: writing them, and what stands in their way.

use crate::edit::{Edit, Fix};
use crate::project::{Module, ModuleId, NewFile, Project};
use crate::semantic::{Model, ReferenceKind};
use crate::source::Span;
use crate::syntax::{Block, Expr};
use crate::terraform::{Feature, Mode, Symbol};

/// Whether the state holds objects at this address. Data sources and ephemeral resources are read anew.
pub fn has_state(symbol: &Symbol) -> bool {
    matches!(symbol, Symbol::Call(_) | Symbol::Resource { mode: Mode::Managed, .. })
}

/// One `moved` block.
pub struct Moved {
    pub from: String,
    pub to: String,
}

/// The blocks in native syntax.
pub fn text(moves: &[Moved], indent: &str) -> String {
    let one = |Moved { from, to }: &Moved| format!("moved {{\n{indent}from = {from}\n{indent}to   = {to}\n}}");
    moves.iter().map(one).collect::<Vec<_>>().join("\n\n")
}

/// Adds the blocks to a fix, after `block`.
pub fn write(model: &Model<'_>, mut fix: Fix, module: &Module, block: &Block, moves: &[Moved]) -> Fix {
    let home = model.project.document(block.span.file);
    let native = |indent: &str| text(moves, indent);
    let after = |block: &Block| model.edit().add_after(block.span, &format!("\n{}", native("")));
    if !home.source.is_json() {
        fix.edits.push(after(block));
        return fix;
    }
    // JSON may repeat the key `moved` as far as the engines go, but other tools would drop one of the two.
    if home.body.blocks_of("moved").next().is_some() {
        if let Some((_, last)) = module.blocks().filter(|(_, other)| is_native_top_level(model, other)).last() {
            fix.edits.push(after(last));
            return fix;
        }
        let file = NewFile::new(model.project.folder(module.id), "moved.tf", native("  ") + "\n");
        if fix.created.is_empty() && !model.project.has_file(&file.real_path) {
            return fix.creating([file]);
        }
    }
    let start = home.source.text.find('{').map_or(0, |brace| brace + 1);
    let objects = moves.iter().map(|Moved { from, to }| serde_json::json!({ "from": from, "to": to }).to_string());
    let text = format!("\n  \"moved\": [{}],", objects.collect::<Vec<_>>().join(", "));
    fix.edits.push(Edit::replace(Span::new(home.id, start..start), text));
    fix
}

fn is_native_top_level(model: &Model<'_>, block: &Block) -> bool {
    let document = model.project.document(block.span.file);
    !document.source.is_json() && document.body.blocks.iter().any(|top| top.span == block.span)
}

/// The `from` addresses of the module's `moved` and `removed` blocks that start at `symbol`.
pub fn sources<'a>(model: &Model<'a>, module: &Module, symbol: &Symbol) -> Vec<&'a Expr> {
    let past = model.references_of_kind(module.id, symbol, &[ReferenceKind::Past]);
    let sites = past.into_iter().filter_map(|expr| model.site(expr.span));
    sites.filter(|site| site.attribute.key.name == "from").map(|site| &site.attribute.value).collect()
}

/// The `moved` and `removed` blocks that can speak of these modules: their own, and those of all that call them.
pub fn history_above(project: &Project, modules: impl IntoIterator<Item = ModuleId>) -> Vec<(ModuleId, &Block)> {
    let is_above = project.above(modules);
    let mut history = Vec::new();
    for home in project.modules().iter().filter(|home| is_above[home.id.index()]) {
        let own = project.top_blocks(home.id).filter(|block| matches!(block.kind.name.as_str(), "moved" | "removed"));
        history.extend(own.map(|block| (home.id, block)));
    }
    history
}

/// Why no engine that the module allows could read a `moved` block.
pub fn impossible(project: &Project, module: &Module) -> Option<String> {
    let since = Feature::MovedBlocks.since();
    if !project.engines(module.id).lacks(Feature::MovedBlocks) {
        return None;
    }
    Some(format!("`moved` blocks need version {since} or later, which `required_version` rules out"))
}

/// What to tell the author of a module that allows engines without `moved` blocks.
pub fn version_note(project: &Project, module: &Module) -> Option<String> {
    let since = Feature::MovedBlocks.since();
    if !project.engines(module.id).may_lack(Feature::MovedBlocks) {
        return None;
    }
    Some(format!("`moved` blocks need version {since} or later, and `required_version` allows older"))
}
