//! Keeps each moved block on the provider configuration that it has, and brings its requirement along.

use std::collections::{BTreeMap, BTreeSet};

use super::assembly::Changes;
use super::boundary::Boundary;
use super::cargo::Cargo;
use crate::edit::Edit;
use crate::project::Module;
use crate::refactor::request::{Refusal, in_native_syntax};
use crate::semantic::Model;
use crate::source::quote;
use crate::syntax::{Attribute, Block, Expr, ExprKind, Item};
use crate::terraform::{ProviderSource, Symbol};

/// The provider of `terraform_data`, which needs neither a requirement nor a configuration.
const BUILT_IN: &str = "terraform";

pub fn carry(
    model: &Model<'_>,
    boundary: &Boundary<'_>,
    cargo: &Cargo<'_>,
    changes: &mut Changes,
) -> Result<(), Refusal> {
    let items = boundary.call().map(passed_by).unwrap_or_default();
    let passed = items.iter().map(|item| (spelling(model, &item.key), spelling(model, &item.value))).collect();
    let mut mapping = Mapping { model, boundary, passed, added: BTreeMap::new() };
    let is_call = |symbol: &Symbol| matches!(symbol, Symbol::Call(_));
    let (calls, resources): (Vec<_>, Vec<_>) = cargo.blocks.iter().partition(|one| is_call(&one.symbol));
    let mut used: BTreeSet<String> = resources.iter().map(|one| configuration_of(model, one.block)).collect();
    used.extend(calls.iter().flat_map(|one| passed_by(one.block)).map(|item| spelling(model, &item.value)));
    used.remove(BUILT_IN);
    if boundary.existing.is_none() && calls.is_empty() {
        mapping.make_sole_aliases_default(&used);
    }
    let mut names = BTreeMap::new();
    for configuration in used {
        names.insert(configuration.clone(), mapping.on_the_other_side(&configuration)?);
    }
    for one in &resources {
        let old = configuration_of(model, one.block);
        if let Some(new) = names.get(&old).filter(|new| **new != old) {
            changes.edits.extend(assign(model, one.block, new));
        }
    }
    for one in &calls {
        if passed_by(one.block).is_empty() && mapping.changes_a_default() {
            let why = format!("{} inherits its providers, and those differ on the other side", one.symbol);
            return Err(Refusal::at(model.project, one.block.span, why));
        }
        for value in passed_by(one.block).iter().map(|item| &item.value) {
            changes.edits.extend(names.get(&spelling(model, value)).map(|new| Edit::replace(value.span, new)));
        }
    }
    let mut required: BTreeMap<&str, &str> =
        names.iter().map(|(old, new)| (local_name(new), local_name(old))).collect();
    for declaration in cargo.symbols().filter_map(|symbol| boundary.origin.declarations.get(symbol)) {
        declaration.walk(&mut |expr| required.extend(provider_of_function(expr).map(|name| (name, name))));
    }
    required.remove(BUILT_IN);
    let listed = mapping.to_list(names.values());
    for (new, old) in required {
        mapping.require(old, new, listed.keys().any(|inner| local_name(inner) == new), changes)?;
    }
    changes.providers = listed.iter().map(|(inner, outer)| format!("{inner} = {outer}")).collect();
    Ok(())
}

/// `aws` or `aws.west`.
pub fn configuration_of(model: &Model<'_>, resource: &Block) -> String {
    resource.body.value("provider").map_or_else(|| implied_by(resource).to_owned(), |named| spelling(model, named))
}

fn implied_by(resource: &Block) -> &str {
    resource.label(0).and_then(|kind| kind.split('_').next()).unwrap_or_default()
}

fn spelling(model: &Model<'_>, configuration: &Expr) -> String {
    model.text(configuration.span).trim_matches('"').to_owned()
}

fn local_name(configuration: &str) -> &str {
    configuration.split('.').next().unwrap_or(configuration)
}

fn passed_by(call: &Block) -> &[Item] {
    call.body.value("providers").and_then(Expr::as_object).unwrap_or_default()
}

fn provider_of_function(expr: &Expr) -> Option<&str> {
    let ExprKind::Call(call) = &expr.kind else { return None };
    call.name().strip_prefix("provider::")?.split("::").next()
}

fn assign(model: &Model<'_>, resource: &Block, configuration: &str) -> Vec<Edit> {
    match resource.body.attribute("provider") {
        Some(argument) if configuration == implied_by(resource) => vec![model.edit().remove(argument.span())],
        Some(argument) => vec![Edit::replace(argument.value.span, configuration)],
        None if !resource.body.attributes.is_empty() && model.text(resource.span).contains('\n') => {
            vec![model.edit().add_after(resource.header(), &format!("provider = {configuration}\n"))]
        }
        None => model.edit().append(resource, &format!("provider = {configuration}")),
    }
}

fn requirement<'m>(module: &'m Module, name: &str) -> Option<&'m Attribute> {
    let lists = module.required_providers();
    lists.filter_map(|list| list.body.attribute(name)).last()
}

fn source_in(module: &Module, name: &str) -> Option<ProviderSource> {
    match requirement(module, name).and_then(|entry| entry.value.item("source")) {
        Some(source) => ProviderSource::parse(source.value.as_str()?),
        None => ProviderSource::implied_by(name),
    }
}

/// The configurations that a module's own `provider` blocks make.
fn configured_in(module: &Module) -> impl Iterator<Item = String> {
    module.other_blocks.iter().filter(|block| block.kind.name == "provider").filter_map(|block| configured_by(block))
}

/// The configuration that a `provider` block makes.
pub fn configured_by(provider: &Block) -> Option<String> {
    let name = provider.label(0)?;
    Some(match provider.body.value("alias").and_then(Expr::as_str) {
        Some(alias) => format!("{name}.{alias}"),
        None => name.to_owned(),
    })
}

/// Which of the parent's configurations each of the child's is.
struct Mapping<'m, 'a> {
    model: &'m Model<'a>,
    boundary: &'m Boundary<'m>,
    /// By the child's name for it: what the call passes today.
    passed: BTreeMap<String, String>,
    /// And what it has to pass as well.
    added: BTreeMap<String, String>,
}

impl Mapping<'_, '_> {
    /// A new module that needs one configuration of a provider need not know its alias.
    fn make_sole_aliases_default(&mut self, used: &BTreeSet<String>) {
        for outer in used.iter().filter(|outer| outer.contains('.') && !outer.contains('[')) {
            if used.iter().filter(|other| local_name(other) == local_name(outer)).count() == 1 {
                self.added.insert(local_name(outer).to_owned(), outer.clone());
            }
        }
    }

    fn is_the_childs_own(&self, inner: &str) -> bool {
        let mut own = self.boundary.child().into_iter().flat_map(configured_in);
        !self.passed.contains_key(inner) && own.any(|configured| configured == inner)
    }

    fn changes_a_default(&self) -> bool {
        let mut own = self.boundary.child().into_iter().flat_map(configured_in);
        own.any(|inner| !inner.contains('.'))
            || self.passed.iter().any(|(inner, outer)| !inner.contains('.') && inner != outer)
    }

    fn on_the_other_side(&mut self, configuration: &str) -> Result<String, Refusal> {
        let call = self.boundary.call_symbol();
        if configuration.contains('[') {
            return Err(Refusal(format!("the provider {configuration} is one instance of several")));
        }
        if !self.boundary.is_inward() {
            if self.is_the_childs_own(configuration) {
                return Err(Refusal(format!("the provider {configuration} is configured within {call}")));
            }
            return Ok(self.passed.get(configuration).map_or(configuration, String::as_str).to_owned());
        }
        if let Some((inner, _)) = self.passed.iter().chain(&self.added).find(|(_, outer)| *outer == configuration) {
            return Ok(inner.clone());
        }
        if self.passed.contains_key(configuration) || self.is_the_childs_own(configuration) {
            return Err(Refusal(format!("within {call}, {configuration} is another provider configuration")));
        }
        if configuration.contains('.') {
            self.added.insert(configuration.to_owned(), configuration.to_owned());
        }
        Ok(configuration.to_owned())
    }

    /// What to add to the call's `providers`. One that has that argument should name the defaults too.
    fn to_list<'n>(&self, needed: impl Iterator<Item = &'n String>) -> BTreeMap<String, String> {
        let mut listed = self.added.clone();
        if !self.boundary.is_inward() || (listed.is_empty() && self.passed.is_empty()) {
            return listed;
        }
        let own = self.boundary.child().filter(|_| self.passed.is_empty()).into_iter().flat_map(Module::blocks);
        let resources = own.filter(|(symbol, _)| matches!(symbol, Symbol::Resource { .. }));
        for inner in needed.cloned().chain(resources.map(|(_, block)| configuration_of(self.model, block))) {
            if inner != BUILT_IN && !self.passed.contains_key(&inner) && !self.is_the_childs_own(&inner) {
                listed.entry(inner.clone()).or_insert(inner);
            }
        }
        listed
    }

    /// Sees that the destination knows by the name `new` the provider that the origin calls `old`.
    fn require(&self, old: &str, new: &str, is_passed: bool, changes: &mut Changes) -> Result<(), Refusal> {
        let (model, origin, destination) = (self.model, self.boundary.origin, self.boundary.destination());
        let aliases = self.added.keys().filter(|inner| inner.contains('.') && local_name(inner) == new);
        let aliases = aliases.map(String::as_str).collect::<Vec<_>>().join(", ");
        let source = source_in(origin, old);
        let is_in_use = |module: &&Module| {
            let mut resources = module.blocks().filter(|(symbol, _)| matches!(symbol, Symbol::Resource { .. }));
            requirement(module, new).is_some()
                || resources.any(|(_, it)| local_name(&configuration_of(model, it)) == new)
        };
        if destination.filter(is_in_use).is_some_and(|module| source_in(module, new) != source) {
            return Err(Refusal(format!("the two modules mean different providers by `{new}`")));
        }
        if let Some(entry) = destination.and_then(|module| requirement(module, new)) {
            if !aliases.is_empty() {
                changes.edits.extend(with_aliases(model, entry, &aliases)?);
            }
            return Ok(());
        }
        let written = requirement(origin, old).map(|entry| &entry.value);
        if written.is_none() && !is_passed {
            return Ok(());
        }
        let text_of = |name: &str| written?.item(name).map(|item| &item.value)?.as_str().map(quote);
        let source = text_of("source").unwrap_or_else(|| quote(&format!("hashicorp/{old}")));
        let mut entry = format!("{new} = {{\nsource = {source}\n");
        if let Some(version) = text_of("version").or_else(|| written?.as_str().map(quote)) {
            entry += &format!("version = {version}\n");
        }
        if !aliases.is_empty() {
            entry += &format!("configuration_aliases = [{aliases}]\n");
        }
        changes.requirements.push(entry + "}");
        Ok(())
    }
}

fn with_aliases(model: &Model<'_>, entry: &Attribute, aliases: &str) -> Result<Vec<Edit>, Refusal> {
    in_native_syntax(model.project, entry.span())?;
    let added = format!("configuration_aliases = [{aliases}]");
    if entry.value.as_object().is_none() {
        return Ok(model.edit().wrap(&entry.value, "{\nversion = ", &format!("\n{added}\n}}")));
    }
    let Some(list) = entry.value.item("configuration_aliases").map(|item| &item.value) else {
        return Ok(model.edit().add_item(&entry.value, &added));
    };
    Ok(vec![match list.as_tuple().and_then(<[_]>::last) {
        Some(last) => Edit::after(last.span, format!(", {aliases}")),
        None => Edit::replace(list.span, format!("[{aliases}]")),
    }])
}
