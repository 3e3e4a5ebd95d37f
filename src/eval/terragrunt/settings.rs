//! What a unit says besides its inputs: its module, var files, dependencies and generated files.

use std::path::PathBuf;

use super::Scope;
use crate::project::{AddedFile, Assignment, Include, Merge};
use crate::syntax::{Block, Expr, ExprKind, Name, Part};
use crate::value::Value;

#[derive(Default)]
pub struct Settings {
    /// Each that a condition may choose. Empty where there is no `source`.
    pub sources: Vec<Source>,
    pub includes: Vec<Include>,
    /// By label: the directory of the other unit.
    pub dependencies: Vec<(Name, PathBuf)>,
    pub var_files: Vec<PathBuf>,
    pub assignments: Vec<Assignment>,
    pub has_unseen_var_files: bool,
    pub generated: Vec<AddedFile>,
}

pub enum Source {
    Known(String),
    /// The text before the first part that is unknown, and that after the last.
    Between(String, String),
}

impl Scope<'_> {
    pub fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        for included in &self.includes {
            settings.includes.extend(included.scope.as_ref().map(|_| included.include.clone()));
            if included.scope.is_none() && included.include.merge != Merge::Not {
                settings.has_unseen_var_files = true;
                settings.generated.push(AddedFile::default());
            }
        }
        for scope in self.merged() {
            let body = &scope.document.body;
            for block in body.blocks_of("terraform") {
                if let Some(source) = block.body.value("source") {
                    settings.sources = scope.sources(source);
                }
                block.body.blocks_of("extra_arguments").for_each(|extra| scope.add_arguments(extra, &mut settings));
            }
            for block in body.blocks_of("dependency") {
                let label = Name::from(block.label(0).unwrap_or_default());
                let Some(path) = block.body.value("config_path") else { continue };
                settings.dependencies.retain(|(other, _)| *other != label);
                settings.dependencies.extend(scope.path(&scope.eval("dependency", path)).map(|path| (label, path)));
            }
            for block in body.blocks_of("generate") {
                let name = block.body.value("path").and_then(|path| scope.eval("generate", path).to_text());
                let text = block.body.value("contents").and_then(|contents| scope.generated(contents));
                settings.generated.push(AddedFile { name: name.unwrap_or_default().into(), text });
            }
            settings.generated.extend(body.value("generate").map(|_| AddedFile::default()));
        }
        settings
    }

    fn sources(&self, source: &Expr) -> Vec<Source> {
        if let Some(known) = self.eval("source", source).as_str() {
            return vec![Source::Known(known.to_owned())];
        }
        match &source.bare().kind {
            ExprKind::Conditional(parts) => parts[1..].iter().flat_map(|branch| self.sources(branch)).collect(),
            ExprKind::Template(parts) => {
                let text = |part: &Part| match part {
                    Part::Text(text) => Some(text.to_string()),
                    Part::Interpolation(expr, _) => self.eval("source", expr).to_text().map(String::from),
                    Part::If(..) | Part::For(..) => None,
                };
                let mut end: Vec<String> = parts.iter().rev().map_while(text).collect();
                end.reverse();
                vec![Source::Between(parts.iter().map_while(text).collect(), end.concat())]
            }
            _ => vec![Source::Between(String::new(), String::new())],
        }
    }

    fn add_arguments(&self, extra: &Block, settings: &mut Settings) {
        let value_of = |name: &str| extra.body.value(name).map(|expr| self.eval("extra_arguments", expr));
        let list = |name: &str| match value_of(name) {
            Some(list) => list.elements().map_or(vec![Value::UNKNOWN], <[_]>::to_vec),
            None => Vec::new(),
        };
        let commands = list("commands");
        if commands.iter().all(|command| command.as_str().is_some_and(|name| !matches!(name, "plan" | "apply"))) {
            return;
        }
        for (name, value) in value_of("env_vars").as_ref().and_then(Value::entries).unwrap_or_default() {
            let text = value.to_text().map(String::from);
            settings
                .assignments
                .extend(name.strip_prefix("TF_VAR_").map(|name| Assignment { name: name.into(), text }));
        }
        let mut var_files = Vec::new();
        let mut arguments = list("arguments").into_iter();
        while let Some(argument) = arguments.next() {
            let Some(text) = argument.as_str() else {
                settings.has_unseen_var_files = true;
                continue;
            };
            let (flag, attached) = text.split_once('=').map_or((text, None), |(flag, rest)| (flag, Some(rest)));
            let mut operand = || attached.map(Value::string).or_else(|| arguments.next()).unwrap_or(Value::UNKNOWN);
            match flag.trim_start_matches('-') {
                "var-file" => var_files.push(operand()),
                "var" => match operand().as_str().and_then(Assignment::parse) {
                    Some(assignment) => settings.assignments.push(assignment),
                    None => settings.has_unseen_var_files = true,
                },
                _ => {}
            }
        }
        var_files.extend(list("required_var_files"));
        let required = var_files.len();
        var_files.extend(list("optional_var_files"));
        for (position, file) in var_files.iter().enumerate() {
            match self.path(file) {
                Some(path) if self.unit.around.exists(&path) => settings.var_files.push(path),
                Some(_) if position >= required => {}
                _ => settings.has_unseen_var_files = true,
            }
        }
    }

    /// An interpolation within a template is taken to give a value, and no code.
    fn generated(&self, contents: &Expr) -> Option<String> {
        fn text_of(parts: &[Part]) -> String {
            let text = |part: &Part| match part {
                Part::Text(text) => text.to_string(),
                Part::Interpolation(..) => String::new(),
                Part::If(_, then, otherwise) => text_of(then) + &text_of(otherwise),
                Part::For(_, body) => text_of(body),
            };
            parts.iter().map(text).collect()
        }
        match &contents.bare().kind {
            ExprKind::Template(parts) => Some(text_of(parts)),
            _ => self.eval("generate", contents).as_str().map(str::to_owned),
        }
    }
}
