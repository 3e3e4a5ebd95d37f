//! Finds a cycle that the move would close.
//!
//! The engine orders each variable and output of a module on its own, so values may pass in and out freely. Only a
//! `depends_on`, or a reference to the whole call, makes the child one node.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::boundary::Boundary;
use super::cargo::Cargo;
use super::dependencies::Waits;
use super::providers::{configuration_of, configured_by};
use crate::project::{Module, ModuleId};
use crate::refactor::request::Refusal;
use crate::semantic::{Model, ReferenceKind, attribute_read};
use crate::syntax::Site;
use crate::terraform::{ArgumentKind, Mode, Symbol};

/// A declaration, with the module that has it before the move.
type Node = (ModuleId, Symbol);

/// What each declaration needs first.
#[derive(Default)]
struct Graph(FxHashMap<Node, Vec<Node>>);

pub fn refuse_any(model: &Model<'_>, boundary: &Boundary<'_>, cargo: &Cargo<'_>, waits: &Waits) -> Result<(), Refusal> {
    let (origin, call) = (boundary.origin.id, (boundary.parent.id, boundary.call_symbol()));
    let mut graph = Graph::default();
    for module in [boundary.parent].into_iter().chain(boundary.child()) {
        graph.add_module(model, boundary, module);
    }
    let moves = |(module, symbol): &Node| *module == origin && cargo.has(symbol);
    let staying = boundary.child().into_iter().flat_map(|child| child.declarations.keys().map(|it| (child.id, *it)));
    let mut inside: Vec<Node> = staying.filter(|node| !moves(node)).collect();
    if boundary.is_inward() {
        inside.extend(cargo.symbols().map(|symbol| (origin, *symbol)));
    }
    // So far the call stands for what it waits for. From here on it stands for all that it holds.
    let mut awaited = graph.0.insert(call, inside.clone()).unwrap_or_default();
    awaited.extend(waits.awaited.iter().map(|symbol| (origin, *symbol)));
    for node in &inside {
        graph.0.entry(*node).or_default().extend(awaited.iter().copied());
    }
    for symbol in &waits.waiting {
        graph.add((origin, *symbol), call);
    }
    let Some(cycle) = [&call].into_iter().chain(&awaited).find_map(|start| graph.cycle_from(start)) else {
        return Ok(());
    };
    let names: Vec<String> = cycle.iter().map(|(_, symbol)| symbol.to_string()).collect();
    Err(Refusal(format!("that would make a cycle, in which each waits for the next: {}", names.join(", "))))
}

impl Graph {
    fn add(&mut self, from: Node, to: Node) {
        if from != to {
            self.0.entry(from).or_default().push(to);
        }
    }

    fn add_module(&mut self, model: &Model<'_>, boundary: &Boundary<'_>, module: &Module) {
        let child = boundary.child().filter(|child| child.id != module.id).map(|child| child.id);
        let is_the_call = |symbol: &Symbol| child.is_some() && *symbol == boundary.call_symbol();
        for (symbol, reference) in model.all_references(module.id) {
            let site = model.site(reference.expr.span);
            let Some(site) = site.filter(|_| matches!(reference.kind, ReferenceKind::Code | ReferenceKind::Quoted))
            else {
                continue;
            };
            let Some(holder) = holder(&site) else { continue };
            let from = match child {
                Some(child) if is_the_call(&holder) && site.argument_kind() == ArgumentKind::Value => {
                    (child, Symbol::Variable(site.attribute.key.name))
                }
                _ => (module.id, holder),
            };
            let to = match (child, attribute_read(model, reference.expr)) {
                (Some(child), Some((_, name))) if is_the_call(symbol) => (child, Symbol::Output(name.into())),
                _ => (module.id, *symbol),
            };
            self.add(from, to);
        }
        for (symbol, block) in module.blocks().filter(|(symbol, _)| matches!(symbol, Symbol::Resource { .. })) {
            self.add((module.id, *symbol), (module.id, provider(&configuration_of(model, block))));
        }
    }

    /// The shortest way from a node back to itself.
    fn cycle_from<'g>(&'g self, start: &'g Node) -> Option<Vec<&'g Node>> {
        let mut came_from: FxHashMap<&Node, &Node> = FxHashMap::default();
        let mut queue = VecDeque::from([start]);
        while let Some(node) = queue.pop_front() {
            for next in self.0.get(node).into_iter().flatten() {
                if next == start {
                    let mut way: Vec<&Node> =
                        std::iter::successors(Some(node), |at| came_from.get(at).copied()).collect();
                    way.reverse();
                    way.push(start);
                    return Some(way);
                }
                if !came_from.contains_key(next) {
                    came_from.insert(next, node);
                    queue.push_back(next);
                }
            }
        }
        None
    }
}

fn holder(site: &Site<'_>) -> Option<Symbol> {
    match site.blocks.first() {
        Some(block) if block.kind.name == "provider" => Some(provider(&configured_by(block)?)),
        _ => site.declaration(),
    }
}

/// A provider configuration is no declaration, and takes a place in the graph as if it were a resource.
fn provider(configuration: &str) -> Symbol {
    Symbol::Resource { mode: Mode::Managed, kind: "provider".into(), name: configuration.into() }
}
