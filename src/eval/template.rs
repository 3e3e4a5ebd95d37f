//! String templates.

use super::fault::Role;
use super::gate::Shut;
use super::machine::Machine;
use super::marks::Reach;
use crate::source::Span;
use crate::syntax::Part;
use crate::value::{MAX_TEXT, Type, Value};

const USUAL_LENGTH: usize = 96;

impl Machine<'_> {
    #[inline(never)]
    pub fn template(&mut self, parts: &[Part], site: Span) -> Value {
        let mut text = String::with_capacity(USUAL_LENGTH);
        let is_known = self.write_parts(parts, &mut text);
        self.work.steps += text.len() as u64 / 64;
        if text.len() > MAX_TEXT {
            self.give_up(site, "4 MiB of text in one string");
        }
        if is_known { Value::string(text) } else { Value::unknown(Type::String) }
    }

    /// Tells whether the text is known. Every part is evaluated either way, for its faults.
    fn write_parts(&mut self, parts: &[Part], text: &mut String) -> bool {
        let mut is_known = true;
        for part in parts {
            if text.len() > MAX_TEXT {
                return false;
            }
            is_known &= match part {
                Part::Text(literal) => {
                    text.push_str(literal);
                    true
                }
                Part::Interpolation(expr, _) => self
                    .eval_as(expr, &Type::String, Role::Template)
                    .as_str()
                    .map(|piece| text.push_str(piece))
                    .is_some(),
                Part::If(condition, then, otherwise) => match self.condition(condition) {
                    Some(taken) => self.through(condition, Shut::Condition(!taken), |machine| {
                        machine.write_parts(if taken { then } else { otherwise }, text)
                    }),
                    None => {
                        for (parts, shut_by) in [(then, Shut::Condition(false)), (otherwise, Shut::Condition(true))] {
                            self.behind(condition, shut_by, Reach::Maybe, |machine| machine.write_parts(parts, text));
                        }
                        false
                    }
                },
                Part::For(head, body) => {
                    let mut all_known = true;
                    self.iterate(head, |machine| all_known &= machine.write_parts(body, text)) && all_known
                }
            };
        }
        is_known
    }
}
