//! What some code reads, so that an input need vary nothing else.

use rustc_hash::FxHashSet;

use crate::project::Module;
use crate::syntax::{Atom, BinaryOp, Expr, ExprKind};
use crate::terraform::Symbol;
use crate::value::Name;

const MAX_TEXTS: usize = 4;

#[derive(Default)]
pub struct Reads {
    /// With those that it was asked about.
    pub declarations: FxHashSet<Symbol>,
    pub variables: FxHashSet<Atom>,
    pub attributes: FxHashSet<Name>,
    /// The strings that it compares something with.
    pub texts: Vec<Name>,
    /// The names of the variables and attributes that it compares with those.
    pub compared: FxHashSet<Name>,
    /// Whether the result of a conditional is a loop. Over null it has no type for the other result to clash with.
    pub has_loop_in_result: bool,
    pub reads_workspace: bool,
}

impl Reads {
    /// What these declarations read, and all that they refer to.
    pub fn of(module: &Module, declarations: impl IntoIterator<Item = Symbol>) -> Self {
        Self::of_code(module, &[], declarations)
    }

    /// As [`Self::of`], with what these expressions read.
    pub fn of_code(module: &Module, code: &[&Expr], declarations: impl IntoIterator<Item = Symbol>) -> Self {
        let (mut reads, mut pending) = (Self::default(), Vec::from_iter(declarations));
        for whole in code {
            whole.walk(&mut |expr| {
                pending.extend(Symbol::named_by(expr));
                reads.note(expr);
            });
        }
        while let Some(symbol) = pending.pop() {
            let Some(declaration) = module.declarations.get(&symbol) else { continue };
            if let Symbol::Variable(name) = &symbol {
                reads.variables.insert(*name);
            }
            if reads.declarations.insert(symbol) {
                declaration.walk(&mut |expr| {
                    pending.extend(Symbol::named_by(expr));
                    reads.note(expr);
                });
            }
        }
        reads
    }

    /// Adds the attributes and strings of a module that the values are passed on to.
    pub fn extend_into(&mut self, module: &Module) {
        for declaration in module.declarations.values() {
            declaration.walk(&mut |expr| self.note(expr));
        }
    }

    /// Adds what other code reads, but for its declarations.
    pub fn add(&mut self, other: &Self) {
        self.variables.extend(other.variables.iter().cloned());
        self.attributes.extend(other.attributes.iter().cloned());
        self.compared.extend(other.compared.iter().cloned());
        other.texts.iter().for_each(|text| self.note_text(text));
        self.has_loop_in_result |= other.has_loop_in_result;
        self.reads_workspace |= other.reads_workspace;
    }

    fn note(&mut self, expr: &Expr) {
        if let Some(member) = expr.as_member().filter(|member| !self.attributes.contains(member.name)) {
            self.attributes.insert(member.name.into());
        }
        self.reads_workspace |= expr.is_path("terraform", "workspace");
        if let ExprKind::Conditional(parts) = &expr.kind {
            self.has_loop_in_result |= parts[1..].iter().any(|result| result.bare().as_for().is_some());
        }
        let (literals, operands) = match (&expr.kind, expr.args_of("contains")) {
            (ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, sides), _) => (&sides[..], &sides[..]),
            (_, Some([list, needle])) => (list.as_tuple().unwrap_or_default(), std::slice::from_ref(needle)),
            _ => return,
        };
        for text in literals.iter().filter_map(Expr::as_str) {
            self.note_text(text);
            self.compared.extend(operands.iter().filter_map(Expr::as_member).map(|member| member.name.into()));
        }
    }

    fn note_text(&mut self, text: &str) {
        if self.texts.len() < MAX_TEXTS && !self.texts.iter().any(|known| known == text) {
            self.texts.push(text.into());
        }
    }
}
