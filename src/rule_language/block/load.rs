//! Reads the actions of a block rule, and refuses those that could never work.

use super::action::{Action, Defaults, Move, Path, Reading, Shape, Target, TargetKind, TypeAttribute, Verb, Written};
use super::fold::{BLOCK, ELEMENT, KEY, QUESTIONS, SOURCE, VALUE, value_predicate};
use crate::eval::functions;
use crate::rule_language::hole::Holes;
use crate::rule_language::reader::{Read, Reader, one_paragraph};
use crate::rule_language::template::Template;
use crate::source::Span;
use crate::syntax::{Block, Body, Call, Expr, ExprKind, Name};
use crate::terraform::{Constraint, Version};

/// Each action's own arguments.
const VERBS: [(&str, &[&str]); 9] = [
    ("move", &["to", "value", "for_each", "read", "from", "absorbs"]),
    ("convert", &["value", "until"]),
    ("remove", &["computed"]),
    ("set", &["value", "key"]),
    ("toggle", &["block", "value"]),
    ("export", &["to", "read", "until"]),
    ("reshape", &["to", "until"]),
    ("report", &["absent", "until"]),
    ("default", &["was", "now", "until"]),
];

pub fn target(reader: &Reader, block: &Block) -> Read<Target> {
    let own = Loader { reader, block };
    let listed = own.strings("names")?.into_iter().map(|(name, _)| Name::from(name));
    let names: Vec<Name> = block.labels.iter().map(|label| label.name.into()).chain(listed).collect();
    let (Some(kind), [_, ..]) = (TargetKind::named(&block.kind.name), &names[..]) else {
        return Err(reader.error(block.header(), "expected at least one label, naming what it applies to"));
    };
    let arguments: &[&str] = if kind == TargetKind::Provider { &["names", "raise"] } else { &["names"] };
    reader.allow(&block.body, arguments, &VERBS.map(|(verb, _)| verb))?;
    let mut actions = Vec::new();
    for action in &block.body.blocks {
        let action = &with_preset(reader, action)?;
        let loader = Loader { reader, block: action };
        if matches!(action.kind.name.as_str(), "export" | "reshape") && !kind.has_attributes() {
            return Err(reader.error(action.kind.span, "only resources and data sources have attributes to read"));
        }
        if action.labels.is_empty() {
            actions.push(loader.action(None)?);
        }
        for label in &action.labels {
            actions.push(loader.action(Some(loader.path(&label.name, label.span)?))?);
        }
    }
    let raise = block.body.value("raise").map(|raise| version(reader, raise)).transpose()?;
    if actions.is_empty() && raise.is_none() {
        return Err(reader.error(block.header(), "this block holds no action"));
    }
    Ok(Target { kind, names, actions, raise })
}

/// The action with the arguments of the file's `preset` block that it names, but for those that it sets itself.
fn with_preset(reader: &Reader, action: &Block) -> Read<Block> {
    let mut whole = action.clone();
    let Some(written) = action.body.value("preset") else { return Ok(whole) };
    let (name, presets) = (reader.string(written)?, || reader.document().body.blocks_of("preset"));
    let Some(preset) = presets().find(|preset| preset.label(0) == Some(name)) else {
        let known: Vec<&str> = presets().filter_map(|preset| preset.label(0)).collect();
        return Err(reader.unknown(written.span, "preset", name, &known));
    };
    let shared = preset.body.attributes.iter().filter(|shared| action.body.attribute(&shared.key.name).is_none());
    let own = action.body.attributes.iter().filter(|own| own.key.name != "preset");
    whole.body.attributes = own.chain(shared).cloned().collect();
    whole.body.blocks = action.body.blocks.iter().chain(&preset.body.blocks).cloned().collect();
    Ok(whole)
}

fn version(reader: &Reader, expr: &Expr) -> Read<Version> {
    let text = Some(reader.string(expr)?).filter(|text| text.chars().all(|c| c.is_ascii_digit() || c == '.'));
    let version = text.and_then(Constraint::parse).and_then(Constraint::oldest).filter(|version| version.2 == 0);
    version.ok_or_else(|| reader.error(expr.span, "expected a version, such as \"6.0\""))
}

struct Loader<'a> {
    reader: &'a Reader,
    block: &'a Block,
}

impl Loader<'_> {
    fn action(&self, path: Option<Path>) -> Read<Action> {
        let (reader, body, verb) = (self.reader, &self.block.body, self.block.kind.name.as_str());
        let own = VERBS.iter().filter(|(name, _)| *name == verb).flat_map(|(_, arguments)| *arguments).copied();
        let mut arguments: Vec<&str> = own.chain(["advice", "preset"]).collect();
        // These two are about readers, and have no argument to ask about.
        if !matches!(verb, "export" | "reshape") {
            arguments.push("where");
        }
        reader.allow(body, &arguments, if verb == "move" { &["content", "also"] } else { &[] })?;
        let has_value = path.is_some() && !matches!(verb, "set" | "default") && !self.flag("absent")?;
        let holes: &[&str] = if has_value { &[VALUE, BLOCK] } else { &[BLOCK] };
        let value = || self.template(reader.required(self.block, "value")?, holes, Use::Code);
        let verb = match (verb, &path) {
            ("report", _) => {
                reader.required(self.block, "advice")?;
                Verb::Report { if_absent: self.flag("absent")? }
            }
            (_, None) => {
                return Err(reader.error(self.block.header(), format!("`{verb}` needs a label, naming an argument")));
            }
            ("move", Some(path)) => Verb::Move(Box::new(self.movement(path)?)),
            ("convert", _) => {
                reader.required(self.block, "where")?;
                Verb::Convert(value()?)
            }
            ("remove", _) => Verb::Remove { is_computed: self.flag("computed")? },
            ("default", _) => Verb::Default(self.defaults()?),
            ("set", _) => match reader.optional_string(body, "key")? {
                Some(key) => Verb::SetEntry { key: key.into(), value: value()? },
                None => Verb::Set(value()?),
            },
            ("toggle", Some(path)) => Verb::Toggle { block: self.toggled(path)?, present: value()? },
            ("export", Some(path)) => Verb::Export(self.reading(path)?),
            _ => {
                let shapes = [("list", Shape::List), ("set", Shape::Set)];
                Verb::Reshape(reader.choice(reader.required(self.block, "to")?, "shape", &shapes)?)
            }
        };
        Ok(Action {
            path,
            verb,
            condition: body.value("where").map(|test| self.template(test, holes, Use::Condition)).transpose()?,
            until: body.value("until").map(|until| version(reader, until)).transpose()?,
            advice: reader.optional_string(body, "advice")?.map(one_paragraph),
        })
    }

    fn movement(&self, from: &Path) -> Read<Move> {
        let (reader, body) = (self.reader, &self.block.body);
        let written_to = reader.required(self.block, "to")?;
        let to = self.path(reader.string(written_to)?, written_to.span)?;
        if from.steps().zip(to.steps()).all(|(a, b)| a == b) && from.parents.len() <= to.parents.len() {
            let why = "`to` must lie outside what is moved; `convert` changes a value in place";
            return Err(reader.error(written_to.span, why));
        }
        let source = |(text, span): (&str, Span)| match text.split_once('.') {
            Some((kind, name)) => Ok(TypeAttribute { resource_type: kind.into(), name: name.into() }),
            None => Err(reader.error(span, "expected a type and an attribute, such as \"aws_vpc.id\"")),
        };
        let sources: Vec<TypeAttribute> = self.strings("from")?.into_iter().map(source).collect::<Read<_>>()?;
        let mut holes = vec![VALUE, BLOCK];
        if !sources.is_empty() {
            holes.push(SOURCE);
        }
        let value = match (body.value("value"), body.value("for_each"), body.blocks_of("content").next()) {
            (None, None, None) => Written::Unchanged,
            (Some(value), None, None) => Written::Value(self.template(value, &holes, Use::Code)?),
            (None, Some(for_each), Some(content)) => Written::Blocks {
                for_each: self.template(for_each, &holes, Use::Code)?,
                content: self.arguments(&content.body, &[&holes[..], &[KEY, ELEMENT]].concat())?,
            },
            _ => {
                let why = "give either `value`, or `for_each` with a `content` block";
                return Err(reader.error(self.block.header(), why));
            }
        };
        let also = body.blocks_of("also").next();
        if let Some(also) = also
            && !matches!(value, Written::Value(_))
        {
            return Err(reader.error(also.kind.span, "`also` needs `value` beside it"));
        }
        Ok(Move {
            to,
            value,
            read: self.read()?,
            from: sources,
            also: also.map(|also| self.arguments(&also.body, &holes)).transpose()?.unwrap_or_default(),
            absorbs: self.strings("absorbs")?.into_iter().map(|(name, _)| name.into()).collect(),
        })
    }

    fn defaults(&self) -> Read<Defaults> {
        let text = |name| self.block.body.value(name).map(|value| self.reader.text(value.span).to_owned());
        match (text("was"), text("now")) {
            (None, None) => Err(self.reader.error(self.block.header(), "give `was`, `now` or both")),
            (was, now) => Ok(Defaults { was, now }),
        }
    }

    fn reading(&self, path: &Path) -> Read<Reading> {
        let to = self.block.body.value("to").map(|to| self.path(self.reader.string(to)?, to.span)).transpose()?;
        let (to, read) = (to.unwrap_or_else(|| path.clone()), self.read()?);
        // The call is what tells a reader that has been changed from one that has not.
        let is_call = |read: &Template| match &read.root().kind {
            ExprKind::Call(call) => call.args.iter().any(|arg| arg.as_name() == Some(VALUE)),
            _ => false,
        };
        if to == *path && !read.as_ref().is_some_and(is_call) {
            let why = "give another name in `to`, or a `read` that passes VALUE to a function";
            return Err(self.reader.error(self.block.header(), why));
        }
        Ok(Reading { to, read })
    }

    fn toggled(&self, flag: &Path) -> Read<Path> {
        let written = self.reader.required(self.block, "block")?;
        let block = self.path(self.reader.string(written)?, written.span)?;
        if !block.steps().eq(&flag.parents) && (block.parents != flag.parents || block == *flag) {
            let why = "expected the block that holds the flag, or one beside the flag";
            return Err(self.reader.error(written.span, why));
        }
        Ok(block)
    }

    fn read(&self) -> Read<Option<Template>> {
        self.block.body.value("read").map(|read| self.template(read, &[VALUE], Use::Code)).transpose()
    }

    fn arguments(&self, body: &Body, holes: &[&str]) -> Read<Vec<(Name, Template)>> {
        if let Some(nested) = body.blocks.first() {
            return Err(self.reader.error(nested.kind.span, "only arguments are allowed here"));
        }
        let arguments = body.attributes.iter();
        arguments
            .map(|argument| Ok((argument.key.name.into(), self.template(&argument.value, holes, Use::Code)?)))
            .collect()
    }

    fn path(&self, text: &str, span: Span) -> Read<Path> {
        Path::parse(text).ok_or_else(|| self.reader.error(span, "expected names joined by dots, such as \"disk.size\""))
    }

    fn flag(&self, name: &str) -> Read<bool> {
        let read = |flag: &Expr| flag.as_bool().ok_or_else(|| self.reader.error(flag.span, "expected true or false"));
        self.block.body.value(name).map_or(Ok(false), read)
    }

    fn strings(&self, name: &str) -> Read<Vec<(&str, Span)>> {
        let Some(list) = self.block.body.value(name) else { return Ok(Vec::new()) };
        let elements = list.as_tuple().ok_or_else(|| self.reader.error(list.span, "expected a list of strings"))?;
        elements.iter().map(|element| Ok((self.reader.string(element)?, element.span))).collect()
    }

    fn template(&self, expr: &Expr, holes: &[&str], purpose: Use) -> Read<Template> {
        for part in expr.find_all(|_| true) {
            if let ExprKind::Call(call) = &part.kind {
                self.check_call(call, purpose)?;
            }
        }
        Template::read(self.reader, expr, &Holes::fixed(holes))
    }

    fn check_call(&self, call: &Call, purpose: Use) -> Read<()> {
        if functions::exists(call.name()) || call.name().starts_with("provider::") {
            return Ok(());
        }
        let arity = QUESTIONS.iter().find(|(name, _)| *name == call.name()).map(|(_, arity)| *arity);
        let complaint = match arity.or(value_predicate(call.name()).map(|_| 1)) {
            None => "is not a function".to_owned(),
            Some(_) if purpose == Use::Code => "can only be used in `where`".to_owned(),
            Some(arity) if arity != call.args.len() => {
                format!("takes {}", ["one argument", "two arguments"][arity - 1])
            }
            Some(_) => return Ok(()),
        };
        Err(self.reader.error(call.function.span, format!("`{}` {complaint}", call.name())))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Code,
    Condition,
}
