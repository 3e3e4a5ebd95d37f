//! Compares tfmod with OpenTofu on value, type and failure. tfmod may answer unknown, but never wrongly.

use rayon::prelude::*;

use super::engine::{Answer, Engine};
use super::generator::Generator;
use super::{assert_none, evaluate, is_compatible, setting};
use crate::eval::machine::Machine;
use crate::syntax::parse_expr;
use crate::value::{Type, Value, convert_declared};

#[test]
fn expressions_agree_with_the_engine() {
    let Some(engine) = Engine::find() else { return };
    let (mut generator, count, seed) = settings();
    let cases: Vec<String> = (0..count).map(|_| generator.expression()).collect();
    let answers: Vec<Answer> = cases.par_chunks(1000).flat_map(|batch| engine.evaluate(batch)).collect();
    let mut tally = Tally::default();
    for (text, answer) in cases.iter().zip(&answers) {
        // A known result can rest on an unknown operand that fails. tfmod then does not claim success either.
        let claims_success = || evaluate(&format!("can({text})"), &[]).is_ok_and(|can| can.is_known());
        let ours = evaluate(text, &[]).ok();
        let is_hedged = matches!(answer, Answer::Fails) && ours.is_some() && !claims_success();
        tally.judge(text, if is_hedged { Some(Value::UNKNOWN) } else { ours }, answer);
    }
    tally.conclude("expressions", seed);
}

#[test]
fn variable_conversions_agree_with_the_engine() {
    let Some(engine) = Engine::find() else { return };
    let (mut generator, count, seed) = settings();
    let declarations = std::iter::repeat_with(|| generator.declaration());
    let has_value = |case: &(String, String)| evaluate(&case.1, &[]).is_ok_and(|value| value.is_known());
    let cases: Vec<(String, String)> = declarations.filter(has_value).take(count / 5).collect();
    let answers: Vec<Answer> = cases.par_chunks(100).flat_map(|batch| engine.convert(batch)).collect();
    let mut tally = Tally::default();
    for ((ty, value), answer) in cases.iter().zip(&answers) {
        tally.judge(&format!("{value} as {ty}"), convert_to(ty, value), answer);
    }
    tally.conclude("conversions", seed);
}

fn settings() -> (Generator, usize, u64) {
    let seed = setting("TFMOD_DIFFERENTIAL_SEED", 1);
    (Generator::new(seed), setting("TFMOD_DIFFERENTIAL_COUNT", 2000) as usize, seed)
}

pub fn declared_type(written: &str) -> Type {
    Machine::new(None).written_type(&parse_expr(written).unwrap())
}

/// `None` where the variable refuses the value.
pub fn convert_to(ty: &str, value: &str) -> Option<Value> {
    let conversion = convert_declared(&evaluate(value, &[]).ok()?, &declared_type(ty));
    if conversion.errors.is_empty() { Some(conversion.value) } else { None }
}

#[derive(Default)]
struct Tally {
    values: usize,
    failures: usize,
    unknown: usize,
    wrong: Vec<String>,
}

impl Tally {
    /// `ours` is `None` for a failure.
    fn judge(&mut self, case: &str, ours: Option<Value>, answer: &Answer) {
        let encode = |value: &Value| evaluate("jsonencode(it)", &[("it".into(), value.clone())]).ok()?.to_text();
        let is_vague = |value: &Value| !value.is_known() || !value.ty().is_exact();
        match (&ours, answer) {
            (None, Answer::Fails) => self.failures += 1,
            (Some(ours), Answer::Fails | Answer::Unprintable) if is_vague(ours) => self.unknown += 1,
            (Some(ours), Answer::Gives(theirs, _)) if is_vague(ours) && is_compatible(ours, theirs) => {
                self.unknown += 1
            }
            (Some(ours), Answer::Gives(theirs, json))
                if ours.ty() == theirs.ty() && encode(ours).as_deref() == Some(json) =>
            {
                self.values += 1;
            }
            _ => {
                let ours = ours.map_or("Fails".to_owned(), |ours| format!("{ours} : {}", ours.ty()));
                let theirs = match answer {
                    Answer::Gives(value, json) => format!("{json} : {}", value.ty()),
                    other => format!("{other:?}"),
                };
                self.wrong.push(format!("{case}\n  tfmod:  {ours}\n  engine: {theirs}"));
            }
        }
    }

    fn conclude(self, what: &str, seed: u64) {
        let Self { values, failures, unknown, wrong } = self;
        let total = values + failures + unknown + wrong.len();
        println!("{total} {what}: {values} same value, {failures} both fail, {unknown} unknown, {} wrong", wrong.len());
        assert_none(wrong, seed);
        // Answering unknown to everything would otherwise pass.
        assert!(total < 100 || unknown * 10 < total, "more than a tenth of the answers are unknown");
    }
}
