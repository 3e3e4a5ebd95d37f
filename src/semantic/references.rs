//! Every place that names a declaration: in its module, in tests, and in addresses that lead there through calls.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::address::declarations_along;
use super::model::Model;
use crate::project::{ModuleId, Project, TestFile};
use crate::source::FileId;
use crate::syntax::{Body, Expr, Site, parse_expr};
use crate::terraform::{ArgumentKind, BlockKind, Symbol};

#[derive(Clone, Copy)]
pub struct Reference<'a> {
    /// It ends in the declaration's name, or is the string that holds it.
    pub expr: &'a Expr,
    pub kind: ReferenceKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReferenceKind {
    /// In the module's own code.
    Code,
    /// In a `.tf` file that only Terraform reads.
    Shadowed,
    /// A string in `depends_on`, as it had to be before Terraform 0.12.
    Quoted,
    /// In a `moved` or `removed` block, which speaks of the past.
    Past,
    /// In the checks of a test that runs the module.
    Test,
    /// Elsewhere in the module's test files, where the name may or may not be this declaration's.
    BesideTest,
    /// In an `import` or a test's override, perhaps in another module.
    Target,
}

type BySymbol<'a> = FxHashMap<Symbol, Vec<Reference<'a>>>;

pub struct ReferenceIndex<'a> {
    /// By module: what its own files say. Most questions need no more, and only one module's.
    own: Vec<OnceLock<BySymbol<'a>>>,
    /// By module: what tests and addresses say of it.
    foreign: OnceLock<Vec<BySymbol<'a>>>,
    /// By the member's name.
    members: OnceLock<FxHashMap<&'a str, Vec<MemberRead<'a>>>>,
}

/// An `x.name`, `x["name"]` or `lookup(x, "name")`.
#[derive(Clone, Copy)]
pub struct MemberRead<'a> {
    pub module: ModuleId,
    pub expr: &'a Expr,
}

impl ReferenceIndex<'_> {
    pub fn new(project: &Project) -> Self {
        let own = project.modules().iter().map(|_| OnceLock::new()).collect();
        Self { own, foreign: OnceLock::new(), members: OnceLock::new() }
    }
}

impl<'a> Model<'a> {
    /// The expressions in a module's own code that name `symbol`.
    pub fn references(&self, module: ModuleId, symbol: &Symbol) -> Vec<&'a Expr> {
        let own = self.own_references(module).get(symbol).into_iter().flatten();
        own.filter(|reference| reference.kind == ReferenceKind::Code).map(|reference| reference.expr).collect()
    }

    /// The references to the local that a site lies in; `None` if it lies in no local.
    pub fn readers_of_local(&self, site: &Site<'_>) -> Option<Vec<&'a Expr>> {
        Some(self.references(self.module(site.expr.span)?.id, &site.local()?))
    }

    /// The sites that have to follow when the declaration's name or keys change, in order.
    pub fn mentions(&self, module: ModuleId, symbol: &Symbol) -> Vec<Site<'a>> {
        let kinds = [ReferenceKind::Code, ReferenceKind::Shadowed, ReferenceKind::Test, ReferenceKind::Target];
        self.references_of_kind(module, symbol, &kinds).iter().filter_map(|expr| self.site(expr.span)).collect()
    }

    /// In order.
    pub fn references_of_kind(&self, module: ModuleId, symbol: &Symbol, kinds: &[ReferenceKind]) -> Vec<&'a Expr> {
        let tables = [self.own_references(module), self.foreign_references(module)];
        let all = tables.into_iter().filter_map(|table| table.get(symbol)).flatten();
        let mut found: Vec<&Expr> =
            all.filter(|reference| kinds.contains(&reference.kind)).map(|reference| reference.expr).collect();
        found.sort_by_key(|expr| expr.span);
        found.dedup_by_key(|expr| expr.span);
        found
    }

    /// Every reference to any of a module's declarations, in no order.
    pub fn all_references(&self, module: ModuleId) -> impl Iterator<Item = (&Symbol, &Reference<'a>)> {
        let tables = self.own_references(module).iter().chain(self.foreign_references(module));
        tables.flat_map(|(symbol, references)| references.iter().map(move |reference| (symbol, reference)))
    }

    /// Every read of a member of this name, whatever it is read from, in the project's configuration files.
    pub fn members_named(&self, name: &str) -> &[MemberRead<'a>] {
        let index = self.references.members.get_or_init(|| {
            let mut index: FxHashMap<&str, Vec<_>> = FxHashMap::default();
            for module in self.project.modules() {
                self.project.walk(module.id, &mut |expr| {
                    if let Some(member) = expr.as_member() {
                        index.entry(member.name).or_default().push(MemberRead { module: module.id, expr });
                    }
                });
            }
            index
        });
        index.get(name).map_or(&[], Vec::as_slice)
    }

    fn own_references(&self, module: ModuleId) -> &BySymbol<'a> {
        self.references.own[module.index()].get_or_init(|| {
            let mut table = BySymbol::default();
            for file in &self.project.module(module).files {
                self.index_file(*file, ReferenceKind::Code, &mut table);
            }
            for file in &self.project.folder(module).shadowed {
                self.index_file(*file, ReferenceKind::Shadowed, &mut table);
            }
            table
        })
    }

    fn index_file(&self, file: FileId, kind: ReferenceKind, table: &mut BySymbol<'a>) {
        let body = &self.project.document(file).body;
        body.walk(&mut |expr| {
            let Some(symbol) = self.reference(expr) else { return };
            let kind = match self.site(expr.span).map(|site| site.argument_kind()) {
                Some(ArgumentKind::ProviderName | ArgumentKind::AttributePath) => return,
                Some(ArgumentKind::PastAddress) => ReferenceKind::Past,
                _ => kind,
            };
            table.entry(symbol).or_default().push(Reference { expr, kind });
        });
        let dependencies = body.blocks.iter().filter_map(|block| block.body.value("depends_on")?.as_tuple());
        for entry in dependencies.flatten() {
            let Some(Ok(code)) = entry.as_str().map(parse_expr) else { continue };
            code.walk(&mut |part| {
                if let Some(symbol) = Symbol::named_by(part) {
                    table.entry(symbol).or_default().push(Reference { expr: entry, kind: ReferenceKind::Quoted });
                }
            });
        }
    }

    fn foreign_references(&self, module: ModuleId) -> &BySymbol<'a> {
        let tables = self.references.foreign.get_or_init(|| {
            let project = self.project;
            let mut tables = vec![BySymbol::default(); project.modules().len()];
            for module in project.modules() {
                let blocks = project.top_blocks(module.id);
                for import in blocks.filter(|block| BlockKind::of_top_level(block) == BlockKind::Import) {
                    self.index_target(module.id, import.body.value("to"), &mut tables);
                }
            }
            for file in TestFile::all(project) {
                self.index_test(&file, &mut tables);
            }
            tables
        });
        &tables[module.index()]
    }

    fn index_target(&self, start: ModuleId, address: Option<&'a Expr>, tables: &mut [BySymbol<'a>]) {
        for part in address.into_iter().flat_map(|address| declarations_along(self.project, start, address)) {
            let reference = Reference { expr: part.expr, kind: ReferenceKind::Target };
            tables[part.module.index()].entry(part.symbol).or_default().push(reference);
        }
    }

    fn index_test(&self, file: &TestFile<'a>, tables: &mut [BySymbol<'a>]) {
        for run in &file.runs {
            let Some(subject) = run.subject else { continue };
            let asserts = run.block.body.blocks_of("assert").flat_map(|assert| all_expressions(&assert.body));
            let expected = run.block.body.value("expect_failures").into_iter().flat_map(|list| list.find_all(|_| true));
            for expr in asserts.chain(expected) {
                self.index_in_test(expr, ReferenceKind::Test, &mut tables[subject.index()]);
            }
        }
        for expr in all_expressions(file.body) {
            self.index_in_test(expr, ReferenceKind::BesideTest, &mut tables[file.owner.index()]);
        }
        for target in file.overrides() {
            self.index_target(target.start, target.block.body.value("target"), tables);
        }
    }

    fn index_in_test(&self, expr: &'a Expr, kind: ReferenceKind, table: &mut BySymbol<'a>) {
        let symbol = match self.reference(expr) {
            // Only a test can refer to an output.
            Some(Symbol::Resource { name, .. }) if expr.is_path("output", &name) => Symbol::Output(name),
            Some(symbol) => symbol,
            None => return,
        };
        table.entry(symbol).or_default().push(Reference { expr, kind });
    }
}

fn all_expressions(body: &Body) -> Vec<&Expr> {
    body.find_all(|_| true)
}
