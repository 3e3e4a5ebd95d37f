//! Rewrites each reference that the move leaves on the other side from what it names.

use indexmap::IndexMap;

use super::assembly::Changes;
use super::boundary::Boundary;
use super::cargo::Cargo;
use super::passing::{Interface, Passage};
use super::port::Port;
use super::shortcuts::Shortcuts;
use crate::refactor::request::{Refusal, in_native_syntax};
use crate::semantic::{Model, ReferenceKind, attribute_read};
use crate::syntax::Site;
use crate::terraform::{ArgumentKind, Symbol};

pub fn connect(
    model: &Model<'_>,
    boundary: &Boundary<'_>,
    cargo: &Cargo<'_>,
    changes: &mut Changes,
) -> Result<(), Refusal> {
    let mut crossing = crossing_references(model, boundary, cargo)?;
    let shortcuts = Shortcuts::take(model, boundary, cargo, &mut crossing)?;
    changes.edits.extend(shortcuts.edits);
    changes.locals.extend(shortcuts.locals.iter().map(|(name, code)| format!("{name} = {}", code.trim_end())));
    let mut ports: Vec<_> =
        crossing.into_iter().map(|(symbol, site)| (Port::new(model, boundary.origin, &symbol, &site), site)).collect();
    ports.extend(module_paths(model, boundary, cargo));

    let mut passages: IndexMap<String, Passage<'_>> = IndexMap::new();
    let mut readers = Vec::new();
    for (port, site) in ports {
        // What reads the value is whatever uses the code that the port replaces.
        let reader = model.site(port.place).unwrap_or(site);
        readers.push(port.clone());
        passages.entry(port.code.clone()).or_insert(Passage { port, readers: Vec::new() }).readers.push(reader);
    }
    let mut interface = Interface::new(model, boundary, &shortcuts.dropped);
    let mut names = IndexMap::new();
    // Variables have their names already, so they choose first.
    passages.sort_by_cached_key(|_, passage| !matches!(passage.port.symbol, Symbol::Variable(_)));
    for (code, passage) in &passages {
        let ends_outside = cargo.has(&passage.port.symbol) != boundary.is_inward();
        let name = if ends_outside { interface.variable(passage, changes) } else { interface.output(passage, changes) };
        names.insert(code, name);
    }
    changes.edits.extend(readers.iter().flat_map(|port| port.edits(&names[&port.code])));
    if !changes.outputs.is_empty() || shortcuts.dropped.iter().any(|symbol| matches!(symbol, Symbol::Output(_))) {
        is_never_read_whole(model, boundary)?;
    }
    Ok(())
}

/// Each reference from the cargo to what stays, or the other way, in the order written.
fn crossing_references<'a>(
    model: &Model<'a>,
    boundary: &Boundary<'_>,
    cargo: &Cargo<'_>,
) -> Result<Vec<(Symbol, Site<'a>)>, Refusal> {
    let project = model.project;
    let mut crossing = Vec::new();
    for (symbol, reference) in model.all_references(boundary.origin.id) {
        let span = reference.expr.span;
        let is_read = matches!(reference.kind, ReferenceKind::Code | ReferenceKind::Shadowed | ReferenceKind::Test);
        let Some(site) = model.site(span).filter(|_| is_read && cargo.has(symbol) != cargo.holds(span)) else {
            continue;
        };
        match (site.argument_kind(), site.attribute.key.name.as_str()) {
            (ArgumentKind::Address, "to") => continue,
            (ArgumentKind::Address, "depends_on") if site.blocks.len() == 1 && site.declaration().is_some() => continue,
            (ArgumentKind::Address | ArgumentKind::Early, argument) => {
                let why =
                    format!("`{argument}` names {symbol}, which would be in another module; move both or neither");
                return Err(Refusal::at(project, span, why));
            }
            _ if !boundary.origin.declarations.contains_key(symbol) => {
                return Err(Refusal::at(project, span, format!("{symbol} is not declared")));
            }
            _ => {}
        }
        in_native_syntax(project, span)?;
        if ["var", "module"].iter().any(|root| site.binder(root).is_some()) {
            return Err(Refusal::at(project, span, "a loop variable here hides `var` or `module`"));
        }
        crossing.push((*symbol, site));
    }
    crossing.sort_by_key(|(_, site)| site.expr.span);
    crossing.dedup_by_key(|(_, site)| site.expr.span);
    Ok(crossing)
}

/// `path.module` is passed like any other value. A path that only leads to the same place would change arguments.
fn module_paths<'a>(model: &Model<'a>, boundary: &Boundary<'_>, cargo: &Cargo<'_>) -> Vec<(Port, Site<'a>)> {
    let mut found = Vec::new();
    for declaration in cargo.symbols().filter_map(|symbol| boundary.origin.declarations.get(symbol)) {
        declaration.walk(&mut |expr| {
            let site =
                model.site(expr.span).filter(|site| expr.is_path("path", "module") && site.binder("path").is_none());
            let Some(site) = site else { return };
            let hint = if boundary.is_inward() { "base_path" } else { "module_path" };
            // No declaration has this name.
            let symbol = Symbol::Local("path.module".into());
            found.push((Port::plain(&symbol, "path.module".to_owned(), hint.to_owned(), expr.span), site));
        });
    }
    found
}

/// Whatever takes all outputs at once would get other ones.
fn is_never_read_whole(model: &Model<'_>, boundary: &Boundary<'_>) -> Result<(), Refusal> {
    let call = boundary.call_symbol();
    let is_whole =
        |site: &Site<'_>| site.argument_kind() != ArgumentKind::Address && attribute_read(model, site.expr).is_none();
    let Some(site) = model.mentions(boundary.parent.id, &call).into_iter().find(is_whole) else { return Ok(()) };
    Err(Refusal::at(model.project, site.expr.span, format!("this reads all outputs of {call}, which would change")))
}
