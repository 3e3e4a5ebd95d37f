//! `moved` blocks: writing them, and what stands in their way.

use crate::edit::Edit;
use crate::project::{Mode, Module, Symbol, Version};
use crate::rules::Cx;
use crate::source::Span;
use crate::syntax::{Block, Expr};

/// Whether the state holds objects at this address. Data sources and ephemeral resources are read anew.
pub fn has_state(symbol: &Symbol) -> bool {
    matches!(symbol, Symbol::Call(_) | Symbol::Resource { mode: Mode::Managed, .. })
}

/// Writes a block for each pair of addresses, after `block`.
pub fn write(cx: &Cx<'_>, module: &Module, block: &Block, moves: &[(String, String)]) -> Edit {
    let native: String = moves.iter().map(|(from, to)| format!("\nmoved {{\nfrom = {from}\nto = {to}\n}}\n")).collect();
    let home = cx.project.document(block.span.file);
    if !home.source.is_json() {
        return cx.edit.add_after(block.span, native.trim_end());
    }
    let start = home.source.text.find('{').map_or(0, |brace| brace + 1);
    // JSON may repeat the key `moved` as far as the engines go, but other tools would drop one of the two.
    if home.body.blocks_of("moved").next().is_some()
        && let Some((_, last)) = module.blocks().filter(|(_, other)| is_native_top_level(cx, other)).last()
    {
        return cx.edit.add_after(last.span, native.trim_end());
    }
    let objects = moves.iter().map(|(from, to)| serde_json::json!({ "from": from, "to": to }).to_string());
    let text = format!("\n  \"moved\": [{}],", objects.collect::<Vec<_>>().join(", "));
    Edit::replace(Span::new(home.id, start..start), text)
}

fn is_native_top_level(cx: &Cx<'_>, block: &Block) -> bool {
    let document = cx.project.document(block.span.file);
    !document.source.is_json() && document.body.blocks.iter().any(|top| top.span == block.span)
}

/// The `from` addresses of the module's `moved` and `removed` blocks that start at `symbol`.
pub fn sources<'a>(module: &'a Module, symbol: &'a Symbol) -> impl Iterator<Item = &'a Expr> {
    let history = module.other_blocks.iter().filter(|block| matches!(block.kind.name.as_str(), "moved" | "removed"));
    history.filter_map(|block| block.body.value("from")).filter(move |from| {
        std::iter::successors(Some(*from), |step| step.base())
            .any(|step| Symbol::named_by(step).as_ref() == Some(symbol))
    })
}

/// Why no engine that the module allows could read a `moved` block.
pub fn impossible(module: &Module) -> Option<String> {
    module.needs_engine_before(Version::MOVED_BLOCKS).then(|| {
        format!("`moved` blocks need version {} or later, which `required_version` rules out", Version::MOVED_BLOCKS)
    })
}

/// What to tell the author of a module that allows engines without `moved` blocks.
pub fn version_note(module: &Module) -> Option<String> {
    module.supports_engines_before(Version::MOVED_BLOCKS).then(|| {
        format!("`moved` blocks need version {} or later, and `required_version` allows older", Version::MOVED_BLOCKS)
    })
}
