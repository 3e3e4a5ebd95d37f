//! What some code reads, so that an input need vary nothing else.

use rustc_hash::FxHashSet;

use crate::project::Module;
use crate::syntax::{Atom, BinaryOp, Expr, ExprKind};
use crate::terraform::Symbol;
use crate::value::Name;

const MAX_TEXTS: usize = 4;

#[derive(Default)]
pub struct Reads {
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
    /// What these expressions and declarations read, and all that they refer to.
    pub fn of(module: &Module, code: &[&Expr], declarations: impl IntoIterator<Item = Symbol>) -> Self {
        let (mut reads, mut named) = (Self::default(), Vec::from_iter(declarations));
        for whole in code {
            whole.walk(&mut |expr| {
                named.extend(Symbol::named_by(expr));
                reads.note(expr);
            });
        }
        let reached = reach(module, named, |expr| reads.note(expr));
        Self { variables: variables_among(reached), ..reads }
    }

    /// These declarations, and all that they refer to.
    pub fn declarations(module: &Module, declarations: impl IntoIterator<Item = Symbol>) -> FxHashSet<Symbol> {
        reach(module, Vec::from_iter(declarations), |_| {})
    }

    /// The variables among [`Self::declarations`].
    pub fn variables(module: &Module, declarations: impl IntoIterator<Item = Symbol>) -> FxHashSet<Atom> {
        variables_among(Self::declarations(module, declarations))
    }

    /// Adds the attributes and strings of a module that the values are passed on to.
    pub fn extend_into(&mut self, module: &Module) {
        for declaration in module.declarations.values() {
            declaration.walk(&mut |expr| self.note(expr));
        }
    }

    /// Adds what other code reads.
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

/// The pending declarations and all that they refer to. `visit` sees each of their expressions.
fn reach(module: &Module, mut pending: Vec<Symbol>, mut visit: impl FnMut(&Expr)) -> FxHashSet<Symbol> {
    let mut reached = FxHashSet::default();
    while let Some(symbol) = pending.pop() {
        if let Some(declaration) = module.declarations.get(&symbol)
            && reached.insert(symbol)
        {
            declaration.walk(&mut |expr| {
                pending.extend(Symbol::named_by(expr));
                visit(expr);
            });
        }
    }
    reached
}

fn variables_among(symbols: FxHashSet<Symbol>) -> FxHashSet<Atom> {
    symbols.iter().filter(|symbol| matches!(symbol, Symbol::Variable(_))).map(|symbol| *symbol.name()).collect()
}
