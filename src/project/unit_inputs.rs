//! Where the inputs of Terragrunt units are written, as far as the syntax shows.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::{Project, TerragruntUnit};
use crate::source::Span;
use crate::syntax::{Attribute, Body, Expr, ExprKind, Ident, Item};

/// How many locals and files an input is followed through. They may form a cycle.
const MAX_DEPTH: usize = 12;

#[derive(Default)]
pub struct UnitInputs {
    literals: Vec<InputLiteral>,
    /// By unit: the positions of its literals, of which a later one outweighs an earlier.
    by_unit: Vec<Vec<usize>>,
}

/// An object literal or a `locals` block, each of whose entries is an input.
pub struct InputLiteral {
    pub entries: Body,
    /// The positions of the units that get these inputs.
    pub units: Vec<usize>,
    /// Whether it stands in an `inputs` argument. Any other may be read for more than that.
    pub is_inline: bool,
}

impl Project {
    /// In the order in which they apply.
    pub fn input_literals(&self, unit: usize) -> impl DoubleEndedIterator<Item = &InputLiteral> {
        let inputs = self.unit_inputs.get_or_init(|| UnitInputs::of(self));
        inputs.by_unit[unit].iter().map(|position| &inputs.literals[*position])
    }
}

impl UnitInputs {
    fn of(project: &Project) -> Self {
        let (mut inputs, mut positions) = (Self::default(), FxHashMap::default());
        for (position, unit) in project.units().iter().enumerate() {
            let mut search = Search { project, unit, position, inputs: &mut inputs, positions: &mut positions };
            search.inputs.by_unit.push(Vec::new());
            unit.merged_files().for_each(|(file, _)| search.inputs_of(file, MAX_DEPTH));
        }
        inputs
    }
}

/// An expression, with the local or the argument that it stands in.
#[derive(Clone, Copy)]
struct Place<'a> {
    file: &'a Path,
    holder: &'a str,
    expr: &'a Expr,
}

struct Search<'a, 's> {
    project: &'a Project,
    unit: &'a TerragruntUnit,
    position: usize,
    inputs: &'s mut UnitInputs,
    positions: &'s mut FxHashMap<Span, usize>,
}

impl<'a> Search<'a, '_> {
    fn inputs_of(&mut self, file: &'a Path, depth: usize) {
        if let Some(expr) = self.body(file).and_then(|body| body.value("inputs")) {
            self.follow(Place { file, holder: "inputs", expr }, depth);
        }
    }

    fn follow(&mut self, place: Place<'a>, depth: usize) {
        let Some(depth) = depth.checked_sub(1) else { return };
        let expr = place.expr.bare();
        if let Some(local) = self.local(place) {
            return self.follow(local, depth);
        }
        match &expr.kind {
            ExprKind::Object(items) => self.add(expr.span, place.holder == "inputs", || entries(items)),
            ExprKind::Conditional(parts) => {
                parts[1..].iter().for_each(|expr| self.follow(Place { expr, ..place }, depth))
            }
            ExprKind::Call(call) if matches!(call.name(), "merge" | "try" | "deep_merge") && !call.expands => {
                call.args.iter().for_each(|expr| self.follow(Place { expr, ..place }, depth));
            }
            ExprKind::Attr(base, part, _) => {
                match (self.file_read(Place { expr: base, ..place }, depth), part.as_str()) {
                    (Some(file), "inputs") => self.inputs_of(file, depth),
                    (Some(file), "locals") => {
                        for block in self.body(file).into_iter().flat_map(|body| body.blocks_of("locals")) {
                            self.add(block.span, false, || block.body.clone());
                        }
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }

    /// The file whose whole configuration the expression is.
    fn file_read(&self, place: Place<'a>, depth: usize) -> Option<&'a Path> {
        let (expr, facts) = (place.expr.bare(), &self.unit.facts);
        if let Some(local) = self.local(place) {
            return self.file_read(local, depth.checked_sub(1)?);
        }
        if expr.args_of("read_terragrunt_config").is_some() {
            let mut reads = facts.reads.iter().filter(|read| read.file == place.file && read.holder == place.holder);
            return reads.next().filter(|_| reads.next().is_none()).map(|read| read.target.as_path());
        }
        let is_named =
            |label: &str| expr.is_path("include", label) || (label.is_empty() && expr.as_name() == Some("include"));
        facts.includes.iter().find(|include| is_named(&include.label)).map(|include| include.path.as_path())
    }

    /// What the local is defined as, if the expression is one.
    fn local(&self, place: Place<'a>) -> Option<Place<'a>> {
        let member = place.expr.bare().as_member().filter(|member| member.base.as_name() == Some("local"))?;
        let expr = self.body(place.file)?.blocks_of("locals").find_map(|block| block.body.value(member.name))?;
        Some(Place { file: place.file, holder: member.name, expr })
    }

    fn body(&self, file: &Path) -> Option<&'a Body> {
        Some(&self.project.document(self.unit.file_at(file)?).body)
    }

    fn add(&mut self, span: Span, is_inline: bool, entries: impl FnOnce() -> Body) {
        let literals = &mut self.inputs.literals;
        let position = *self.positions.entry(span).or_insert_with(|| {
            literals.push(InputLiteral { entries: entries(), units: Vec::new(), is_inline });
            literals.len() - 1
        });
        if literals[position].units.last() != Some(&self.position) {
            literals[position].units.push(self.position);
            self.inputs.by_unit[self.position].push(position);
        }
    }
}

/// The items that have a constant key.
fn entries(items: &[Item]) -> Body {
    let entry = |item: &Item| {
        let key = Ident { name: item.key.as_str()?.into(), span: item.key.span };
        Some(Attribute { key, value: item.value.clone() })
    };
    Body { attributes: items.iter().filter_map(entry).collect(), blocks: Box::default() }
}
