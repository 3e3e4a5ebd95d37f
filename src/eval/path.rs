//! Dotted paths from a loop variable, `each.value`, a variable or a local. They are most of what is evaluated.
//!
//! As far as a path leads through known objects it is followed in place, with no copy of the values on the way.

use super::machine::{Machine, Progress};
use super::marks::Marks;
use super::members::Members;
use crate::syntax::{Atom, Expr, ExprKind};
use crate::terraform::Symbol;
use crate::value::{Kind, MAX_SIZE, Value};

/// The part of a path that names a value.
pub struct Start<'e> {
    expr: &'e Expr,
    holder: Holder,
}

/// What holds the value that a path starts from.
#[derive(Clone, Copy)]
enum Holder {
    /// By its position in the scope.
    Binding(usize),
    Each,
    /// By its position in the module.
    Declaration(usize),
}

/// How far a path has been followed.
struct Reached<'e, 'v> {
    expr: &'e Expr,
    value: &'v Value,
    /// The first attribute that was taken.
    first: Option<Atom>,
    steps: u64,
}

impl Machine<'_> {
    /// The value of a path that starts there.
    pub fn path(&mut self, expr: &Expr, Start { expr: start, holder }: Start<'_>) -> Value {
        let Some((held, marks)) = self.held_by(holder) else { return Value::UNKNOWN };
        // On the long way, each unknown gets its identity from the first expression that has it.
        let may_follow = !std::ptr::eq(expr, start)
            && matches!(held.kind, Kind::Object(_) | Kind::Map(_))
            && held.size() <= MAX_SIZE / 2
            && !(self.is_symbolic() && held.has_anonymous_part());
        let start = Reached { expr: start, value: held, first: None, steps: 0 };
        let Reached { expr: reached, value, first, steps } = if may_follow { follow(expr, start) } else { start };
        let member = first.filter(|_| matches!(held.kind, Kind::Object(_)));
        let value = value.clone();
        self.work.steps += steps;
        self.frame.marks |= marks;
        match holder {
            Holder::Binding(_) => {}
            Holder::Each => self.frame.parts.note_instance(),
            Holder::Declaration(item) => self.note_read(item, member.map_or(Members::ALL, Members::named)),
        }
        if std::ptr::eq(expr, reached) { value } else { self.rest_of_path(expr, reached, value) }
    }

    fn held_by(&self, holder: Holder) -> Option<(&Value, Marks)> {
        match holder {
            Holder::Binding(position) => Some((&self.frame.scope.get(position)?.1, self.frame.marks)),
            Holder::Each => Some((&self.frame.each.as_ref()?.1, self.frame.marks)),
            Holder::Declaration(item) => match &self.progress[item] {
                Progress::Done { step, .. } => Some((&step.result.value, step.result.marks)),
                _ => None,
            },
        }
    }

    /// `None` unless it is such a path, and its start has a value. A declaration is evaluated if need be.
    pub fn start_of<'e>(&mut self, path: &'e Expr) -> Option<Start<'e>> {
        // A replay has to visit every expression.
        if self.is_replay() {
            return None;
        }
        let (mut reference, mut root) = (path, path);
        while let ExprKind::Attr(base, ..) = &root.kind {
            (reference, root) = (root, base);
        }
        let (ExprKind::Name(root_name), ExprKind::Attr(_, step, _)) = (&root.kind, &reference.kind) else {
            return None;
        };
        if let Some(position) = self.frame.scope.iter().rposition(|(bound, _)| bound == root_name) {
            return Some(Start { expr: root, holder: Holder::Binding(position) });
        }
        let home = self.in_module()?;
        let named = match root_name.as_str() {
            "each" if step == "value" => {
                return self.frame.each.as_ref().and(Some(Start { expr: reference, holder: Holder::Each }));
            }
            "var" => Symbol::Variable(*step),
            "local" => Symbol::Local(*step),
            _ => return None,
        };
        let item = home.module.position_of(named, root)?;
        self.settle(home, item);
        let holder = Holder::Declaration(item);
        self.held_by(holder).and(Some(Start { expr: reference, holder }))
    }

    /// Takes the steps from `reached`, which has `value`, to the end of the path.
    fn rest_of_path(&mut self, path: &Expr, reached: &Expr, value: Value) -> Value {
        match &path.kind {
            ExprKind::Attr(base, step, _) if !std::ptr::eq(path, reached) => {
                let value = self.eval_by(base, |machine| machine.rest_of_path(base, reached, value));
                self.attribute(path, base, step, &value)
            }
            _ => value,
        }
    }
}

fn follow<'e, 'v>(path: &'e Expr, start: Reached<'e, 'v>) -> Reached<'e, 'v> {
    let ExprKind::Attr(base, step, _) = &path.kind else { return start };
    if std::ptr::eq(path, start.expr) {
        return start;
    }
    let reached = follow(base, start);
    let has_come_here = std::ptr::eq(reached.expr, &**base);
    if has_come_here
        && let Kind::Object(_) | Kind::Map(_) = reached.value.kind
        && let Some(value) = reached.value.get_named(step)
    {
        return Reached { expr: path, value, first: reached.first.or(Some(*step)), steps: reached.steps + 1 };
    }
    reached
}
