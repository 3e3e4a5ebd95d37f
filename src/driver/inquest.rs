//! Finds the code that probes have to try: what an edit changes or reaches, and what fails beside it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::{States, Subject};
use crate::eval::{Outcome, Reads};
use crate::project::{Declaration, Module, ModuleId, Project};
use crate::source::SpanSet;
use crate::syntax::{Block, Document, Expr};
use crate::terraform::{ArgumentKind, BlockKind, FileRole, Symbol};

/// One root, in each state of the project.
pub struct Inquest<'a> {
    pub projects: States<&'a Project>,
    pub root: ModuleId,
    /// The declarations in doubt, and all that they refer to in any state.
    pub wanted: &'a FxHashSet<Symbol>,
    /// Its first state, evaluated on symbols.
    pub baseline: &'a Outcome,
}

/// A block in one state of the project.
#[derive(Clone, Copy)]
struct Written<'a> {
    project: &'a Project,
    block: &'a Block,
}

/// What puts code in question although its text is the same.
struct Grounds {
    reached: FxHashSet<Symbol>,
    failures: SpanSet,
}

impl<'a> Inquest<'a> {
    /// By subject.
    pub fn reads(&self, subjects: &[Subject]) -> Vec<Reads> {
        let module = self.projects.baseline.module(self.root);
        let has_nested_blocks = |subject: &Subject| {
            subject.arguments.is_some() && module.block(&subject.symbol).is_some_and(|it| !it.body.blocks.is_empty())
        };
        let grounds = if subjects.iter().any(has_nested_blocks) { self.grounds() } else { None };
        subjects.iter().map(|subject| self.reads_of(subject, grounds.as_ref())).collect()
    }

    /// Of a resource, that is only what makes its instances and the arguments in question.
    fn reads_of(&self, Subject { symbol, arguments }: &Subject, grounds: Option<&Grounds>) -> Reads {
        let (module, mut code) = (self.projects.baseline.module(self.root), Vec::new());
        let (Some(block), Some(arguments)) = (module.block(symbol), arguments) else {
            let undeclared = module.planned_blocks().filter(|(stand_in, _)| stand_in == symbol);
            undeclared.for_each(|(_, block)| add_all(block, &mut code));
            return Reads::of(module, &code, [*symbol]);
        };
        for attribute in &block.body.attributes {
            let name = &attribute.key.name;
            if arguments.contains(name) || BlockKind::Resource.argument(name) != ArgumentKind::Value {
                code.push(&attribute.value);
            }
        }
        let narrowed = grounds.and_then(|grounds| self.within_nested_blocks(symbol, grounds));
        for nested in &block.body.blocks {
            let name = &nested.made_type().name;
            if BlockKind::Resource.nested(name).is_meta() || (narrowed.is_none() && arguments.contains(name)) {
                add_all(nested, &mut code);
            }
        }
        code.extend(narrowed.unwrap_or_default());
        Reads::of(module, &code, [])
    }

    /// The expressions in question in a resource's nested blocks. `None` if any of them may be.
    fn within_nested_blocks(&self, resource: &Symbol, grounds: &Grounds) -> Option<Vec<&'a Expr>> {
        let states =
            self.projects.map(|project| Some(Written { project, block: project.module(self.root).block(resource)? }));
        let (baseline, before, after) = (states.baseline?, states.before?, states.after?);
        let mut code = Vec::new();
        for (own, other) in [(baseline, after), (after, before)] {
            // Through `each`, that would reach every argument.
            if own.block.repetition_argument().is_some_and(|it| grounds.puts_in_question(own, &it.key.name, other)) {
                return None;
            }
            grounds.add_nested(own, other, &mut code);
        }
        Some(code)
    }

    /// `None` if the edits change values by another way than through the code of modules.
    fn grounds(&self) -> Option<Grounds> {
        let States { before, after, .. } = self.projects;
        let is_code_or_same = |(old, new): (&Document, &Document)| {
            std::ptr::eq(old, new) || before.file(old.id).role == FileRole::Configuration
        };
        let mut documents = before.documents().iter().zip(after.documents()).map(|(old, new)| (&**old, &**new));
        if !after.has_shape_of(before) || !documents.all(is_code_or_same) {
            return None;
        }
        let failures = SpanSet::new(self.baseline.doomed.iter().map(|doom| doom.site));
        Some(Grounds { reached: self.reached(), failures })
    }

    /// The wanted declarations that are edited, or call a module that is, or refer to such a declaration.
    fn reached(&self) -> FxHashSet<Symbol> {
        let States { before, after, .. } = self.projects;
        let (old, new) = (before.module(self.root), after.module(self.root));
        let is_edited = |id: &ModuleId| !std::ptr::eq(before.module(*id), after.module(*id));
        let is_changed = before.above(before.modules().iter().map(|module| module.id).filter(is_edited));
        let calls_changed = |symbol: &Symbol| {
            let callee = old.block(symbol).and_then(|block| before.callee(self.root, block));
            callee.is_some_and(|callee| is_changed[callee.id.index()])
        };
        let (mut pending, mut readers) = (Vec::new(), FxHashMap::<Symbol, Vec<&Symbol>>::default());
        for symbol in self.wanted {
            let text = text_of(before, old, symbol);
            if text.is_none() || text != text_of(after, new, symbol) || calls_changed(symbol) {
                pending.push(symbol);
            } else if let Some(declaration) = old.declarations.get(symbol) {
                declaration.walk(&mut |expr| {
                    if let Some(read) = Symbol::named_by(expr) {
                        readers.entry(read).or_default().push(symbol);
                    }
                });
            }
        }
        let mut reached = FxHashSet::default();
        while let Some(symbol) = pending.pop() {
            if reached.insert(*symbol) {
                pending.extend(readers.get(symbol).into_iter().flatten());
            }
        }
        reached
    }
}

impl Grounds {
    /// Whether an argument of a block is not written alike in its `other` state, or is reached by an edit, or fails.
    fn puts_in_question(&self, own: Written<'_>, name: &str, other: Written<'_>) -> bool {
        let (Some(value), Some(other_value)) = (own.block.body.value(name), other.block.body.value(name)) else {
            return true;
        };
        own.project.text(value.span) != other.project.text(other_value.span)
            || self.failures.has_within(value.span)
            || value.any(|part| Symbol::named_by(part).is_some_and(|symbol| self.reached.contains(&symbol)))
    }

    fn add_nested<'a>(&self, own: Written<'a>, other: Written<'a>, code: &mut Vec<&'a Expr>) {
        let (blocks, other_blocks) = (&own.block.body.blocks, &other.block.body.blocks);
        let header = |project: &'a Project, block: &Block| project.text(block.header());
        let headers = blocks.iter().map(|block| header(own.project, block));
        if !headers.eq(other_blocks.iter().map(|block| header(other.project, block))) {
            return blocks.iter().for_each(|block| add_all(block, code));
        }
        let mut types_in_question = FxHashSet::default();
        for (block, other_block) in blocks.iter().zip(other_blocks) {
            let earlier = code.len();
            self.add_block(Written { block, ..own }, Written { block: other_block, ..other }, code);
            if code.len() > earlier {
                types_in_question.insert(&block.made_type().name);
            }
        }
        // These decide whether that code is reached. Blocks of one type make one list, which any of them can leave unknown.
        let dynamic = blocks.iter().filter(|block| block.iterator().is_some());
        code.extend(dynamic.filter(|it| types_in_question.contains(&it.made_type().name)).flat_map(|it| it.for_each()));
    }

    fn add_block<'a>(&self, own: Written<'a>, other: Written<'a>, code: &mut Vec<&'a Expr>) {
        let (earlier, arguments) = (code.len(), &own.block.body.attributes);
        let in_question = arguments.iter().filter(|argument| self.puts_in_question(own, &argument.key.name, other));
        code.extend(in_question.map(|argument| &argument.value));
        let is_dynamic = own.block.iterator().is_some();
        if is_dynamic && (code.len() > earlier || own.block.iterator() != other.block.iterator()) {
            return add_all(own.block, code);
        }
        self.add_nested(own, other, code);
    }
}

fn add_all<'a>(block: &'a Block, code: &mut Vec<&'a Expr>) {
    code.extend(block.body.attributes.iter().map(|attribute| &attribute.value));
    block.body.blocks.iter().for_each(|nested| add_all(nested, code));
}

/// `None` where there is no one text, as for a block that another file overrides.
fn text_of<'a>(project: &'a Project, module: &Module, symbol: &Symbol) -> Option<&'a str> {
    let span = match module.declarations.get(symbol)? {
        Declaration::Local(local) => local.span(),
        Declaration::Block(block) => {
            let arguments = block.body.attributes.iter().map(|attribute| attribute.span());
            let mut parts = arguments.chain(block.body.blocks.iter().map(|nested| nested.span));
            Some(block.span).filter(|whole| parts.all(|part| whole.contains(part)))?
        }
        Declaration::Repeated => return None,
    };
    Some(project.text(span))
}
