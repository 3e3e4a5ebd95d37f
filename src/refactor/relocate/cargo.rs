//! What moves: the blocks that were named, and the locals that only they use.

use super::boundary::Boundary;
use crate::project::Module;
use crate::refactor::declarations::declared_names;
use crate::refactor::request::Refusal;
use crate::semantic::{Model, ReferenceKind};
use crate::source::Span;
use crate::syntax::Block;
use crate::terraform::Symbol;

pub struct Cargo<'a> {
    /// In the order written.
    pub blocks: Vec<Moving<'a>>,
    pub locals: Vec<Symbol>,
    spans: Vec<Span>,
}

pub struct Moving<'a> {
    pub symbol: Symbol,
    pub block: &'a Block,
}

impl<'a> Cargo<'a> {
    pub fn new(model: &Model<'_>, boundary: &Boundary<'a>, symbols: &[Symbol]) -> Result<Self, Refusal> {
        let project = model.project;
        let taken = |symbol: &Symbol| declared_names(project, boundary.destination()?.id, symbol).first().copied();
        let mut blocks = Vec::new();
        for (symbol, block) in boundary.origin.blocks().filter(|(symbol, _)| symbols.contains(symbol)) {
            if boundary.is_inward() && *symbol == boundary.call_symbol() {
                return Err(Refusal(format!("{symbol} cannot move into itself")));
            }
            if let Some(namesake) = taken(symbol) {
                return Err(Refusal::at(project, namesake, format!("{symbol} is declared already; rename one first")));
            }
            blocks.push(Moving { symbol: *symbol, block });
        }
        let spans = blocks.iter().map(|one| one.block.span).collect();
        let mut cargo = Self { blocks, locals: Vec::new(), spans };
        loop {
            let mut staying = boundary.origin.declarations.keys().filter(|symbol| !cargo.has(symbol));
            let next = staying.find_map(|symbol| {
                let span = cargo.own_local(model, boundary.origin, symbol).filter(|_| taken(symbol).is_none())?;
                Some((*symbol, span))
            });
            let Some((local, span)) = next else { return Ok(cargo) };
            cargo.locals.push(local);
            cargo.spans.push(span);
        }
    }

    /// Where a local is defined, if only the cargo reads it and it can be cut out.
    fn own_local(&self, model: &Model<'_>, origin: &Module, symbol: &Symbol) -> Option<Span> {
        let Symbol::Local(name) = symbol else { return None };
        let (project, span) = (model.project, origin.local(name)?.span());
        let kinds = [ReferenceKind::Code, ReferenceKind::Shadowed, ReferenceKind::Quoted, ReferenceKind::Test];
        let readers = model.references_of_kind(origin.id, symbol, &kinds);
        let is_own = !readers.is_empty()
            && readers.iter().all(|reader| self.holds(reader.span))
            && declared_names(project, origin.id, symbol).len() == 1
            && !project.is_json(span.file)
            && project.modules_configured_by(span.file).count() == 1;
        if is_own { Some(span) } else { None }
    }

    pub fn symbols(&self) -> impl Iterator<Item = &Symbol> {
        self.blocks.iter().map(|one| &one.symbol).chain(&self.locals)
    }

    pub fn has(&self, symbol: &Symbol) -> bool {
        self.symbols().any(|own| own == symbol)
    }

    /// Whether the text at `span` moves.
    pub fn holds(&self, span: Span) -> bool {
        self.spans.iter().any(|own| own.contains(span))
    }
}
