//! Evaluates other code in the place of an expression, with the names that are in scope there.

use super::machine::Machine;
use super::marks::{Reach, Sample};
use crate::source::Span;
use crate::syntax::Expr;

pub struct Question<'a> {
    pub place: Span,
    pub code: &'a Expr,
    pub answers: Vec<Answer>,
}

/// What the code gave, one time that evaluation came to the place.
#[derive(Clone, Debug)]
pub struct Answer {
    pub sample: Sample,
    pub fails: bool,
}

impl Machine<'_> {
    /// Answers the question, if there is one about `expr`. Evaluation then goes on as if none had been asked.
    #[inline(never)]
    pub fn answer_at(&mut self, expr: &Expr) {
        // While it is taken out, code that holds the place itself asks nothing.
        let Some(mut question) = self.question.take_if(|question| question.place == expr.span) else { return };
        let (reach, marks) = (self.frame.reach, self.frame.marks);
        let (value, fails) = self.aside(Reach::Never, |machine| machine.eval(question.code));
        let marks = std::mem::replace(&mut self.frame.marks, marks);
        question.answers.push(Answer { sample: Sample { value, marks, reach }, fails });
        self.question = Some(question);
    }
}
