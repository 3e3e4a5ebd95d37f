//! Addresses, which may lead through calls into other modules.

use crate::project::{ModuleId, Project};
use crate::syntax::{Expr, ExprKind, parse_expr};
use crate::terraform::Symbol;

/// A declaration that an address passes through or ends at.
pub struct AddressPart<'a> {
    pub module: ModuleId,
    pub symbol: Symbol,
    /// The address up to the declaration's name.
    pub expr: &'a Expr,
}

/// The calls and the resource in an address such as `module.a[0].aws_vpc.main`, outermost first.
pub fn declarations_along<'a>(project: &'a Project, start: ModuleId, address: &'a Expr) -> Vec<AddressPart<'a>> {
    let mut steps: Vec<&Expr> = std::iter::successors(Some(address.bare()), |step| step.base()).collect();
    steps.reverse();
    let (mut parts, mut words, mut module) = (Vec::new(), Vec::new(), start);
    for expr in steps {
        match &expr.kind {
            ExprKind::Name(name) => words.push(name.as_str()),
            ExprKind::Attr(_, step, _) => words.push(step),
            _ => continue,
        }
        let Some(symbol) = parse_expr(&words.join(".")).ok().as_ref().and_then(Symbol::named_by) else { continue };
        let callee = project.callee_named(module, &symbol);
        parts.push(AddressPart { module, symbol, expr });
        let Some(callee) = callee else { break };
        module = callee.id;
        words.clear();
    }
    parts
}
