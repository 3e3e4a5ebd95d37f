//! Loads `rule` blocks.

use std::sync::Arc;

use super::block;
use super::example::Example;
use super::expression::{self, Case};
use super::reader::{Read, Reader, error_in, one_paragraph};
use super::requires::Requires;
use crate::rule::{Check, Group, Rule};
use crate::source::{Error, Source, Span};
use crate::syntax::{Block, Expr};

const ARGUMENTS: [&str; 8] = ["message", "explanation", "caveat", "group", "safety", "match", "where", "replace"];
const BLOCKS: [&str; 7] = ["requires", "test", "case", "resource", "data", "provider", "module"];
const TARGETS: [&str; 4] = ["resource", "data", "provider", "module"];

/// A rule from a file, with its examples.
#[derive(Clone)]
pub struct Definition {
    pub rule: Arc<Rule>,
    pub examples: Vec<Example>,
    /// The file, and where in it the rule is named.
    pub source: Arc<Source>,
    name: Span,
}

/// What expression rules and block rules have in common.
#[derive(Clone)]
pub struct Header {
    pub message: String,
    /// Why a fix is unsafe, where it is.
    pub caveat: String,
    pub requires: Requires,
}

/// What a rule claims of its fixes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    Safe,
    Unsafe,
}

/// Reads every rule of one file.
pub fn load(source: Source) -> Result<Vec<Definition>, Error> {
    let reader = Reader::file(source)?;
    let body = &reader.document().body;
    reader.allow(body, &[], &["rule", "preset"])?;
    let mut presets = Vec::new();
    for preset in body.blocks_of("preset") {
        let [name] = reader.labels(preset)?;
        if presets.contains(&&name.name) {
            return Err(reader.error(name.span, format!("there is already a preset named `{}`", name.name)));
        }
        presets.push(&name.name);
    }
    let mut definitions: Vec<Definition> = Vec::new();
    for block in body.blocks_of("rule") {
        let definition = Definition::read(&reader, block)?;
        if definitions.iter().any(|earlier| earlier.rule.name == definition.rule.name) {
            return Err(definition.name_taken());
        }
        definitions.push(definition);
    }
    Ok(definitions)
}

/// The rule of `tfmod rewrite`.
pub fn one_off(pattern: &str, replacement: &str, condition: Option<&str>) -> Result<Rule, Error> {
    let header = Header {
        message: format!("matches `{}`", pattern.trim()),
        caveat: "it is a one-off rewrite".to_owned(),
        requires: Requires::default(),
    };
    let case = Case::one_off(pattern, replacement, condition)?;
    Ok(Rule {
        name: "rewrite".into(),
        group: Group::Suspicious,
        summary: header.message.clone().into(),
        explanation: "".into(),
        caveat: header.caveat.clone().into(),
        before: "".into(),
        after: "".into(),
        check: expression::check(header, vec![case]),
    })
}

impl Definition {
    fn read(reader: &Reader, block: &Block) -> Read<Self> {
        let [name] = reader.labels(block)?;
        let is_name_character = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
        if !name.name.starts_with(|c: char| c.is_ascii_alphabetic()) || !name.name.chars().all(is_name_character) {
            return Err(reader.error(name.span, "a rule's name is a letter, then letters, digits, `-` and `_`"));
        }
        let groups: Vec<_> = Group::ALL.iter().map(|group| (group.name(), *group)).collect();
        if groups.iter().any(|(group, _)| *group == name.name) {
            return Err(reader.error(name.span, format!("`{}` is the name of a group", name.name)));
        }
        let body = &block.body;
        reader.allow(body, &ARGUMENTS, &BLOCKS)?;
        let caveat = reader.optional_string(body, "caveat")?.map(one_paragraph);
        let header = Header {
            message: one_paragraph(reader.string(reader.required(block, "message")?)?),
            caveat: caveat.as_deref().map_or_else(|| "its rule is not marked safe".to_owned(), as_clause),
            requires: Requires::read(reader, body)?,
        };
        let examples: Vec<_> = body.blocks_of("test").map(|test| Example::read(reader, test)).collect::<Read<_>>()?;
        let shown = examples.iter().find(|example| example.is_match());
        let group = body.value("group").map(|group| reader.choice(group, "group", &groups)).transpose()?;
        let rule = Rule {
            name: name.name.to_string().into(),
            group: group.unwrap_or(Group::Suspicious),
            summary: header.message.clone().into(),
            explanation: reader.optional_string(body, "explanation")?.map(one_paragraph).unwrap_or_default().into(),
            caveat: caveat.unwrap_or_default().into(),
            before: shown.map(|example| example.before.clone()).unwrap_or_default().into(),
            after: shown.and_then(|example| example.after.clone()).unwrap_or_default().into(),
            check: read_check(reader, block, header)?,
        };
        Ok(Self { rule: Arc::new(rule), examples, source: reader.document().source.clone(), name: name.span })
    }

    /// The error for a rule whose name another one has.
    pub fn name_taken(&self) -> Error {
        error_in(&self.source, self.name, format!("there is already a rule named `{}`", self.rule.name))
    }
}

impl Claim {
    pub fn read(reader: &Reader, expr: &Expr) -> Read<Self> {
        reader.choice(expr, "safety", &[("safe", Self::Safe), ("unsafe", Self::Unsafe)])
    }
}

fn read_check(reader: &Reader, rule: &Block, header: Header) -> Read<Check> {
    let body = &rule.body;
    let targets: Vec<&Block> =
        body.blocks.iter().map(Arc::as_ref).filter(|block| TARGETS.contains(&block.kind.name.as_str())).collect();
    if targets.is_empty() {
        return Ok(expression::check(header, Case::read_all(reader, rule)?));
    }
    let stray = ["match", "where", "replace"].into_iter().find_map(|name| Some(&body.attribute(name)?.key));
    if let Some(stray) = stray.or_else(|| body.blocks_of("case").next().map(|case| &case.kind)) {
        let message = format!("`{}` belongs to expression rules, and this rule acts on blocks", stray.name);
        return Err(reader.error(stray.span, message));
    }
    let claim = body.value("safety").map_or(Ok(Claim::Unsafe), |safety| Claim::read(reader, safety))?;
    block::check(reader, &targets, header, claim)
}

/// The first sentence, fit to follow "unsafe because".
fn as_clause(text: &str) -> String {
    let sentence = text.split(". ").next().unwrap_or(text).trim_end_matches('.');
    let mut chars = sentence.chars();
    match (chars.next(), chars.as_str()) {
        (Some(first), rest) if !rest.starts_with(char::is_uppercase) => format!("{}{rest}", first.to_lowercase()),
        _ => sentence.to_owned(),
    }
}
