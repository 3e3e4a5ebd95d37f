//! Where a declaration is written, and whether all that names it can be seen.

use crate::project::{Module, ModuleId, Project};
use crate::source::Span;
use crate::terraform::{BlockKind, Symbol};

/// Where the symbol's name is declared: once, and again in each file that overrides it.
pub fn declared_names(project: &Project, module: ModuleId, symbol: &Symbol) -> Vec<Span> {
    let mut names = Vec::new();
    for block in project.top_blocks(module) {
        if let (Symbol::Local(name), BlockKind::Locals) = (symbol, BlockKind::of_top_level(block)) {
            names.extend(block.body.attribute(name).map(|local| local.key.span));
        }
        let declaring = block.scoped_data().chain([block]);
        let own = declaring.filter(|block| Symbol::declared_by(block).as_ref() == Some(symbol));
        names.extend(own.filter_map(|block| block.labels.last()).map(|label| label.span));
    }
    names
}

/// Why not every reference to `name` in the module and its tests can be seen.
pub fn blind_spot(project: &Project, module: &Module, name: &str) -> Option<String> {
    let folder = project.folder(module.id);
    if folder.has_unreadable {
        return Some(format!("a file in {} cannot be read", folder.path.display()));
    }
    let mut unparsed = project.documents().iter().filter(|document| document.error.is_some());
    let hiding =
        unparsed.find(|document| module.files.contains(&document.id) || document.source.text.contains(name))?;
    Some(format!("{} does not parse, and may hide a reference", hiding.source.path.display()))
}
