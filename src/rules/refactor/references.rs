//! Every place that names a declaration: in its module, in tests, and in addresses that lead there through calls.

use super::test_files::TestFile;
use crate::project::{Module, ModuleId, Project, Symbol};
use crate::source::{FileId, Span};
use crate::syntax::{Block, Expr, ExprKind, Site, parse_expr};

/// The expressions that end in the symbol's name, in order.
///
/// `moved` and `removed` blocks are left out: they speak of the past, and chain with a new move.
pub fn references<'a>(project: &'a Project, module: ModuleId, symbol: &Symbol) -> Vec<Site<'a>> {
    let tests = TestFile::all(project);
    let mut named: Vec<&Expr> = Vec::new();
    let mut visit = |expr: &'a Expr| {
        let is_named = match symbol {
            Symbol::Output(name) => expr.is_path("output", name),
            _ => Symbol::named_by(expr).as_ref() == Some(symbol),
        };
        if is_named && project.reference(expr).is_some() {
            named.push(expr);
        }
    };
    top_blocks(project, module).for_each(|block| block.body.walk(&mut visit));
    for run in tests.iter().flat_map(|file| file.runs_of(module)) {
        run.body.blocks_of("assert").for_each(|assert| assert.body.walk(&mut visit));
        run.body.value("expect_failures").into_iter().for_each(|expected| expected.walk(&mut visit));
    }
    let imports = project.modules().iter().flat_map(|home| {
        let blocks = top_blocks(project, home.id).filter(|block| block.kind.name == "import");
        blocks.filter_map(|import| Some((home.id, import.body.value("to")?)))
    });
    let overrides = tests.iter().flat_map(TestFile::overrides);
    let targets = overrides.filter_map(|(home, block)| Some((home, block.body.value("target")?)));
    for (home, address) in imports.chain(targets) {
        let parts = declarations_along(project, home, address).into_iter();
        named.extend(parts.filter(|part| part.module == module && part.symbol == *symbol).map(|part| part.expr));
    }
    named.sort_by_key(|expr| expr.span);
    named.dedup_by_key(|expr| expr.span);
    named.into_iter().filter_map(|expr| project.site(expr.span)).filter(|site| !is_lookalike(site)).collect()
}

/// The strings that name the symbol in a `depends_on`, as they had to before Terraform 0.12.
pub fn quoted_dependencies<'a>(project: &'a Project, module: ModuleId, symbol: &Symbol) -> Vec<&'a Expr> {
    let names_it = |text: &str| {
        parse_expr(text).is_ok_and(|code| code.any(|part| Symbol::named_by(part).as_ref() == Some(symbol)))
    };
    let lists = top_blocks(project, module).filter_map(|block| block.body.value("depends_on")?.as_tuple());
    lists.flatten().filter(|entry| entry.as_str().is_some_and(names_it)).collect()
}

/// Whether the engine reads this place as an address, where no expression may stand.
pub fn is_address(site: &Site<'_>) -> bool {
    let kind = site.blocks.last().map_or("", |block| &block.kind.name);
    match site.attribute.key.name.as_str() {
        "depends_on" => kind != "locals",
        "replace_triggered_by" => kind == "lifecycle",
        "expect_failures" => kind == "run",
        "to" => kind == "import",
        "target" => kind.starts_with("override_") && site.blocks.first().is_some_and(|top| top.kind.name != "resource"),
        _ => false,
    }
}

/// A declaration that an address passes through or ends at.
pub struct AddressPart<'a> {
    pub module: ModuleId,
    pub symbol: Symbol,
    /// The address up to the declaration's name.
    pub expr: &'a Expr,
}

/// The calls and the resource in an address such as `module.a[0].aws_vpc.main`, outermost first.
pub fn declarations_along<'a>(project: &'a Project, home: ModuleId, address: &'a Expr) -> Vec<AddressPart<'a>> {
    let mut steps: Vec<&Expr> = std::iter::successors(Some(address.bare()), |step| step.base()).collect();
    steps.reverse();
    let (mut parts, mut words, mut module) = (Vec::new(), Vec::new(), home);
    for expr in steps {
        match &expr.kind {
            ExprKind::Name(name) => words.push(name.as_str()),
            ExprKind::Attr(_, step) => words.push(&step.name),
            _ => continue,
        }
        let Some(symbol) = parse_expr(&words.join(".")).ok().as_ref().and_then(Symbol::named_by) else { continue };
        let callee = project.module(module).block(&symbol).and_then(|call| project.callee(module, call));
        let next = callee.filter(|_| matches!(symbol, Symbol::Call(_)));
        parts.push(AddressPart { module, symbol, expr });
        let Some(next) = next else { break };
        module = next.id;
        words.clear();
    }
    parts
}

/// The blocks of a module as they are written, also those that are overridden or that only Terraform reads.
pub fn top_blocks(project: &Project, module: ModuleId) -> impl Iterator<Item = &Block> {
    files(project, module).flat_map(|file| &project.document(file).body.blocks).map(|block| &**block)
}

/// Where the symbol's name is declared: once, and again in each file that overrides it.
pub fn declared_names(project: &Project, module: ModuleId, symbol: &Symbol) -> Vec<Span> {
    let mut names = Vec::new();
    for block in top_blocks(project, module) {
        if let (Symbol::Local(name), "locals") = (symbol, block.kind.name.as_str()) {
            names.extend(block.body.attribute(name).map(|local| local.key.span));
        }
        let scoped = block.body.blocks_of("data").filter(|_| block.kind.name == "check");
        let declaring = scoped.chain([block]).filter(|block| Symbol::declared_by(block).as_ref() == Some(symbol));
        names.extend(declaring.filter_map(|block| block.labels.last()).map(|label| label.span));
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

fn files(project: &Project, module: ModuleId) -> impl Iterator<Item = FileId> {
    project.module(module).files.iter().chain(&project.folder(module).shadowed).copied()
}

/// `ignore_changes = [tags.name]` and `provider = aws.west` are spelt like references, and are none.
fn is_lookalike(site: &Site<'_>) -> bool {
    site.is_in("lifecycle", "ignore_changes")
        || site.is_in("module", "providers")
        || ["resource", "data", "ephemeral", "import"].iter().any(|kind| site.is_in(kind, "provider"))
        || ["moved", "removed"].iter().any(|kind| site.is_in(kind, "from") || site.is_in(kind, "to"))
}
