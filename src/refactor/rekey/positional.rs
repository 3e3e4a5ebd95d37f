//! A block whose instances are told apart by their position in a list.

use crate::eval::InstanceKey;
use crate::syntax::{Attribute, Block, Expr, ExprKind, For};
use crate::terraform::Symbol;

/// How many locals and sibling blocks a `count` or `for_each` is followed through. They may form a cycle.
pub const MAX_HOPS: usize = 8;

pub struct Positional<'a> {
    pub symbol: &'a Symbol,
    pub block: &'a Block,
    /// Its `count` or `for_each`.
    pub argument: &'a Attribute,
    pub list: &'a Expr,
    pub form: Form<'a>,
    /// The sibling from which it takes its instances, as in `count = length(aws_subnet.main)`.
    pub leader: Option<Symbol>,
}

pub enum Form<'a> {
    Count(Vec<Gate<'a>>),
    /// `{ for i, x in list : i => ... }`.
    Loop {
        expr: &'a Expr,
        for_: &'a For,
        /// The reference to the local that holds the loop, if one does.
        local: Option<&'a Expr>,
        gates: Vec<Gate<'a>>,
    },
}

/// A condition that leaves the block with no instances unless it is `opens_when`.
pub struct Gate<'a> {
    pub condition: &'a Expr,
    pub opens_when: bool,
}

impl<'a> Positional<'a> {
    pub fn gates(&self) -> &[Gate<'a>] {
        let (Form::Count(gates) | Form::Loop { gates, .. }) = &self.form;
        gates
    }

    pub fn old_key(&self, position: usize) -> InstanceKey {
        match self.form {
            Form::Count(_) => InstanceKey::Index(position),
            Form::Loop { .. } => InstanceKey::Key(position.to_string().into()),
        }
    }

    /// Whether this is how an instance reads its position.
    pub fn is_position(&self, expr: &Expr) -> bool {
        match self.form {
            Form::Count(_) => expr.is_count_index(),
            Form::Loop { .. } => expr.is_each_key(),
        }
    }

    /// Whether `each.value` will be the list's element.
    pub fn has_element_as_value(&self) -> bool {
        match self.form {
            Form::Count(_) => true,
            Form::Loop { for_, .. } => {
                self.leader.is_none() && for_.value.bare().as_name() == Some(&for_.head.value.name)
            }
        }
    }
}

/// What `expr` is while it is switched on. Adds the conditions that switch it.
pub fn through_gates<'a>(expr: &'a Expr, gates: &mut Vec<Gate<'a>>, is_off: fn(&Expr) -> bool) -> &'a Expr {
    let expr = expr.bare();
    let ExprKind::Conditional(parts) = &expr.kind else { return expr };
    let [condition, then, otherwise] = &**parts;
    let (opens_when, on) = match (is_off(then.bare()), is_off(otherwise.bare())) {
        (false, true) => (true, then),
        (true, false) => (false, otherwise),
        _ => return expr,
    };
    gates.push(Gate { condition, opens_when });
    through_gates(on, gates, is_off)
}

/// The list and the position of `list[position]` or `element(list, position)`.
pub fn as_lookup(expr: &Expr) -> Option<(&Expr, &Expr)> {
    match (&expr.kind, expr.args_of("element")) {
        (ExprKind::Index(list, position), _) => Some((list, position)),
        (_, Some([list, position])) => Some((list, position)),
        _ => None,
    }
}
