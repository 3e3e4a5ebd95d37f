//! The code that goes from a position to a key and back.

use super::evidence::Keys;
use super::positional::{Form, Gate, Positional};
use crate::edit::Edit;
use crate::project::Module;
use crate::semantic::Model;
use crate::syntax::{Expr, ExprKind, For, Precedence, UnaryOp};
use crate::terraform::FOR_EACH;

pub struct Spelling<'a, 'c> {
    pub model: &'c Model<'a>,
    pub list: &'a Expr,
    pub keys: &'c Keys,
}

impl Spelling<'_, '_> {
    pub fn description(&self) -> String {
        self.keys.key.as_ref().map_or_else(|| "their element".to_owned(), |key| key.describe())
    }

    pub fn key_of(&self, element: &str) -> String {
        self.keys.key.as_ref().map_or_else(|| element.to_owned(), |key| key.code(element))
    }

    /// Whether `each.key` is the very element.
    pub fn is_own_key(&self) -> bool {
        self.keys.key.is_none() && self.keys.are_text
    }

    /// What to put around a position to get the key that is there.
    pub fn key_at(&self, place: &Expr) -> (String, String) {
        match self.steps_to_key() {
            Some(steps) => (format!("{}[", self.model.edit().term(self.list)), format!("]{steps}")),
            None => (format!("{}[", self.all_keys(place)), "]".to_owned()),
        }
    }

    /// An instance's position, as a number.
    pub fn own_position(&self, member: &Positional<'_>, place: &Expr) -> String {
        let keys = match self.steps_to_key() {
            Some(steps) if steps.is_empty() && member.has_element_as_value() => {
                return format!("index({}, each.value)", self.model.edit().text(self.list));
            }
            Some(steps) if steps.is_empty() && self.keys.are_text => self.model.edit().text(self.list),
            Some(steps) if self.keys.are_text => format!("{}[*]{steps}", self.model.edit().term(self.list)),
            _ => self.all_keys(place),
        };
        format!("index({keys}, each.key)")
    }

    /// `None` for a key that is put together from several attributes.
    fn steps_to_key(&self) -> Option<String> {
        match &self.keys.key {
            Some(key) if key.attributes.len() > 1 => None,
            _ => Some(self.key_of("")),
        }
    }

    fn all_keys(&self, place: &Expr) -> String {
        let name = self.model.edit().element_name(self.list, place);
        let key = self.key_of(&name);
        let key = if self.keys.are_text { key } else { format!("tostring({key})") };
        format!("[for {name} in {} : {key}]", self.model.edit().text(self.list))
    }

    /// The collection of a loop over the elements that have an instance, and the conditions of its `if`.
    ///
    /// A conditional keeps a list that is null while switched off from being read, but converts elements of mixed types.
    pub fn elements(&self, gates: &[Gate<'_>]) -> (String, Vec<String>) {
        let list = self.model.edit().text(self.list);
        match gates {
            [] => (list, Vec::new()),
            _ if self.keys.is_uniform => (self.gated(gates, list, "[]"), Vec::new()),
            _ => (list, gates.iter().map(|gate| self.is_open(gate)).collect()),
        }
    }

    fn gated(&self, gates: &[Gate<'_>], on: String, off: &str) -> String {
        gates.iter().rev().enumerate().fold(on, |on, (depth, gate)| {
            let on = if depth > 0 { format!("({on})") } else { on };
            let condition = self.model.edit().operand(gate.condition, Precedence::Or);
            if gate.opens_when { format!("{condition} ? {on} : {off}") } else { format!("{condition} ? {off} : {on}") }
        })
    }

    fn is_open(&self, gate: &Gate<'_>) -> String {
        match &gate.condition.kind {
            _ if gate.opens_when => self.model.edit().operand(gate.condition, Precedence::And),
            ExprKind::Unary(UnaryOp::Not, negated) => self.model.edit().text(negated),
            _ => format!("!{}", self.model.edit().operand(gate.condition, Precedence::Unary)),
        }
    }

    /// Gives the block its new `for_each`.
    pub fn repetition(&self, module: &Module, member: &Positional<'_>, family: &[Positional<'_>]) -> Vec<Edit> {
        match &member.form {
            Form::Count(gates) => {
                let argument = member.argument;
                let code = self.for_each(gates, &argument.value);
                vec![Edit::replace(argument.key.span, FOR_EACH), Edit::replace(argument.value.span, code)]
            }
            Form::Loop { .. } if member.leader.is_some() => Vec::new(),
            Form::Loop { expr, for_, local, .. } => {
                let edits = self.rekeyed(for_);
                match local.filter(|local| self.has_other_readers(module, local, family)) {
                    Some(local) => {
                        vec![self.model.edit().replace(local, &self.model.edit().text_with(expr.span, &edits))]
                    }
                    None => edits,
                }
            }
        }
    }

    fn for_each(&self, gates: &[Gate<'_>], place: &Expr) -> String {
        let list = self.model.edit().text(self.list);
        if self.is_own_key() {
            return self.gated(gates, format!("toset({list})"), "[]");
        }
        let name = self.model.edit().element_name(self.list, place);
        let (around, filters) =
            if self.keys.is_uniform { (gates, Vec::new()) } else { (&[][..], self.elements(gates).1) };
        let (key, filter) = (self.key_of(&name), filter(&filters));
        let code = |gap: &str| {
            self.gated(around, format!("{{{gap}for {name} in {list} :{gap}{key} => {name}{filter}{gap}}}"), "{}")
        };
        self.model.edit().fit(place, code(" "), || code("\n"))
    }

    fn rekeyed(&self, for_: &For) -> Vec<Edit> {
        let (Some(index), Some(key)) = (&for_.head.key, &for_.key) else { return Vec::new() };
        let mut edits = vec![Edit::replace(key.span, self.key_of(&for_.head.value.name))];
        if !for_.condition.iter().chain([&for_.value]).any(|part| part.any(|expr| expr.as_name() == Some(&index.name)))
        {
            edits.push(Edit::delete(index.span.before().until(for_.head.value.span)));
        }
        edits
    }

    /// Whether something besides the family's `for_each` arguments relies on the local's keys.
    fn has_other_readers(&self, module: &Module, local: &Expr, family: &[Positional<'_>]) -> bool {
        let Some(symbol) = self.model.reference(local) else { return true };
        let readers = self.model.mentions(module.id, &symbol);
        readers.iter().any(|site| {
            !family
                .iter()
                .any(|member| matches!(member.form, Form::Loop { local: Some(own), .. } if own.span == site.expr.span))
        })
    }
}

/// The `if` clause of a loop, with the space before it.
pub fn filter(conditions: &[String]) -> String {
    if conditions.is_empty() { String::new() } else { format!(" {}", after_keyword("if", &conditions.join(" && "))) }
}

/// `terraform fmt` takes a keyword before a parenthesis for a function, and leaves no space.
pub fn after_keyword(keyword: &str, code: &str) -> String {
    format!("{keyword}{}{code}", if code.starts_with('(') { "" } else { " " })
}
