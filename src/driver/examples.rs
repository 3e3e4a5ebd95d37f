//! Runs the examples that a rule file gives, through the same loop as real code.

use std::sync::Arc;

use super::result::Stopped;
use super::{Chooser, Settings, check, fix};
use crate::project::Project;
use crate::rule::{Rule, RuleSet};
use crate::rule_language::{Example, Form};
use crate::syntax::{TokenKind, Tokens};

/// How a rule falls short of an example.
#[derive(Debug, thiserror::Error)]
pub enum Shortfall {
    #[error("the rule does not match")]
    NoMatch,
    #[error("the rule matches, but has no fix that holds: none is written, or the result would fail")]
    NoFix,
    #[error("the result differs from what the test expects")]
    Result { expected: String, actual: String },
    #[error("the rule has {actual} finding(s), and the test expects `findings = {expected}`")]
    Findings { expected: usize, actual: usize },
    #[error("the fix is safe, and the test expects it to be unsafe")]
    Safe,
    #[error("the fix is unsafe: {0}")]
    Unsafe(String),
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

pub fn try_example(rule: &Arc<Rule>, example: &Example) -> Result<(), Shortfall> {
    let rules: RuleSet = [rule.clone()].into_iter().collect();
    let settings = Settings { rules: vec![rules.clone()], known_rules: rules, with_edits: false };
    let project = Project::in_memory([("main.tf", example.before.as_str())]);
    let findings = check(&mut super::evaluate(project.clone()), &settings);
    let fixed = fix(project, &settings, Chooser::AlsoUnsafe)?;
    let expected = example.after.as_ref().unwrap_or(&example.before);
    let actual = fixed.changes.first().map_or(&example.before, |change| &change.new);
    if !is_same(example.form, expected, actual) {
        return Err(match (findings.is_empty(), fixed.changes.is_empty()) {
            (true, _) => Shortfall::NoMatch,
            (false, true) => Shortfall::NoFix,
            (false, false) => Shortfall::Result { expected: expected.clone(), actual: actual.clone() },
        });
    }
    if let Some(expected) = example.findings.filter(|expected| *expected != findings.len()) {
        return Err(Shortfall::Findings { expected, actual: findings.len() });
    }
    match (example.is_safe, fixed.applied.iter().find_map(|applied| applied.fix.risk.clone())) {
        (Some(true), Some(risk)) => Err(Shortfall::Unsafe(risk)),
        (Some(false), None) => Err(Shortfall::Safe),
        _ => Ok(()),
    }
}

fn is_same(form: Form, a: &str, b: &str) -> bool {
    fn words(text: &str) -> impl Iterator<Item = &str> {
        Tokens::new(text).filter(|token| token.kind != TokenKind::Newline).map(|token| &text[token.range])
    }
    if form == Form::File { a == b } else { words(a).eq(words(b)) }
}
