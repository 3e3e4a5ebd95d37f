//! What an expression typed by the user comes to.

use crate::eval::{Fault, Marked, Marks, Problem, Refusal, Role, evaluate_standalone};
use crate::source::{FileId, Span, quote};
use crate::syntax::Expr;
use crate::value::Value;

/// What is shown in place of a sensitive value.
pub const SENSITIVE: &str = "(sensitive)";

pub struct Answer {
    /// In the language's own syntax. `None` where there is an error.
    pub value: Option<String>,
    pub ty: Option<String>,
    pub error: Option<String>,
    pub is_known: bool,
    pub is_sensitive: bool,
    /// It rests on a default that the real run may set otherwise.
    pub is_assumed: bool,
}

impl Answer {
    pub fn new(Marked { value, marks }: &Marked, fault: Option<&Fault>, written: &str) -> Self {
        let is_sensitive = marks.has(Marks::SECRET) || fault.is_some_and(|fault| fault.marks.has(Marks::SECRET));
        let is_assumed = marks.has(Marks::ASSUMED);
        let failure =
            |error| Self { value: None, ty: None, error: Some(error), is_known: false, is_sensitive, is_assumed };
        if let Some(fault) = fault {
            return failure(cause(fault, written, is_sensitive));
        }
        if marks.has(Marks::FAILED) && !value.is_known() {
            return failure("it reads something that fails; `tfmod check` shows where".to_owned());
        }
        // An object's type would give its keys away.
        let (shown, ty) = if is_sensitive {
            (SENSITIVE.to_owned(), SENSITIVE.to_owned())
        } else {
            (value.to_string(), value.ty().to_string())
        };
        Self { value: Some(shown), ty: Some(ty), error: None, is_known: value.is_known(), is_sensitive, is_assumed }
    }

    /// For an expression that stands in no module.
    pub fn standalone(expr: &Expr, written: &str) -> Self {
        let (value, fault) = match evaluate_standalone(expr, &[]) {
            Ok(value) => (value, None),
            Err(fault) => (Value::UNKNOWN, Some(fault)),
        };
        Self::new(&Marked { value, marks: Marks::NONE }, fault.as_deref(), written)
    }
}

/// The rules word faults by the code around them, and this expression has none.
fn cause(fault: &Fault, written: &str, is_sensitive: bool) -> String {
    let code = |span: Span| {
        let text = if span.file == FileId::DETACHED { written.get(span.range()) } else { None };
        text.map_or_else(|| "a value".to_owned(), |text| format!("`{text}`"))
    };
    let (site, operand, found) = (code(fault.site), code(fault.operand), fault.found.describe());
    match &fault.problem {
        Problem::Undeclared(_) => format!("{site} is not declared"),
        Problem::MisplacedIterator => format!("{site} has a value only inside a repeated block"),
        Problem::MissingInstanceKey => format!("{operand} has several instances, so it needs a key"),
        Problem::UnexpectedInstanceKey => format!("{operand} has one instance, so it takes no key"),
        _ if is_sensitive => format!("{site} fails on a sensitive value"),
        Problem::NoSuchKey(key) | Problem::NoAttributes(key) => format!("{operand} is {found}, with no {}", quote(key)),
        Problem::NotIndexable => format!("{operand} is {found}, which cannot be indexed"),
        Problem::OutOfRange(index) => format!("{operand} has no element {index}"),
        Problem::Null(role) | Problem::WrongType(role) => {
            format!("{operand} is {found}, where {} is needed", needed(*role))
        }
        Problem::DuplicateKey(key) => format!("{site} makes the key {} twice", quote(key)),
        Problem::Inconsistent(other) => format!("the results of {site} are {found} and {}", other.describe()),
        Problem::Call(function, refusal) => format!("`{function}` {}", refused(refusal)),
        _ => format!("{site} fails: {operand} is {found}"),
    }
}

fn needed(role: Role) -> &'static str {
    match role {
        Role::Key => "a key",
        Role::Template => "a string",
        Role::Number | Role::Count => "a number",
        Role::Bool | Role::Validation => "a bool",
        _ => "a collection",
    }
}

fn refused(refusal: &Refusal) -> String {
    match refusal {
        Refusal::Undefined => "is not a function".to_owned(),
        Refusal::Arity { .. } => "is given the wrong number of arguments".to_owned(),
        Refusal::Argument { index, .. } => format!("does not take that type as argument {}", index + 1),
        Refusal::Null { index } => format!("does not take null in argument {}", index + 1),
        Refusal::MissingKey(key) => format!("finds no {} and has no default", quote(key)),
        Refusal::Mixed => "is given values with no type in common".to_owned(),
        Refusal::Value(why) => (*why).to_owned(),
        _ => "refuses these arguments".to_owned(),
    }
}
