//! `tfmod eval`

use std::path::PathBuf;

use anstyle::Style;
use clap::{Args, ValueHint};
use serde_json::json;

use crate::cli::args::PlainFormat;
use crate::cli::{Exit, terminal};
use crate::disk::{Extent, Survey, Targets, Workers, real_path};
use crate::driver;
use crate::eval::Evaluation;
use crate::project::{Environment, Origin};
use crate::report::answer::Answer;
use crate::report::{inert, json, layout};
use crate::source::Error;
use crate::syntax::{Expr, parse_expr};

#[derive(Args)]
pub struct Eval {
    /// An expression, as it would stand in the module: 'keys(var.sites)'
    #[arg(value_name = "EXPR", allow_hyphen_values = true)]
    expression: String,

    /// The module's directory
    #[arg(value_name = "DIR", default_value = ".", value_hint = ValueHint::DirPath)]
    directory: PathBuf,

    /// Use this var file in place of the guessed environments. Repeat it to stack files, as in Terraform
    #[arg(long = "var-file", value_name = "FILE", value_hint = ValueHint::FilePath)]
    var_files: Vec<PathBuf>,

    /// Set a variable, over the var files, as Terraform's `-var` does. May be repeated
    #[arg(long = "var", value_name = "NAME=VALUE")]
    variables: Vec<String>,

    /// How to print the answers
    #[arg(long, value_enum, default_value_t = PlainFormat::Text)]
    format: PlainFormat,
}

impl Eval {
    pub fn run(self) -> Result<Exit, Error> {
        let answers = Workers::new(None)?.run(|| self.answers())?;
        terminal::print([if self.format == PlainFormat::Json { document(&answers) } else { text(&answers) }])?;
        Ok(if answers.iter().any(|(_, answer)| answer.error.is_some()) { Exit::Findings } else { Exit::Clean })
    }

    /// By the name of the environment.
    fn answers(&self) -> Result<Vec<(String, Answer)>, Error> {
        let expr = parse_expr(&self.expression)
            .map_err(|error| Error::new(format!("the expression does not parse: {error}")))?;
        let targets = Targets::new(std::slice::from_ref(&self.directory), Extent::Module)
            .with_inputs(&self.var_files, &self.variables)?;
        let survey = Survey::new(&targets)?;
        let loaded = survey.units.first().map(|unit| survey.load(unit));
        if let Some(error) = survey.errors.iter().chain(loaded.iter().flat_map(|loaded| &loaded.errors)).next() {
            return Err(error.clone());
        }
        let Some(loaded) = loaded else {
            return Ok(vec![("no module".to_owned(), Answer::standalone(&expr, &self.expression))]);
        };
        // A file that does not parse may be the one that declares a variable sensitive.
        for document in loaded.project.documents() {
            if let (Some(error), Some(_)) = (&document.error, loaded.project.modules_configured_by(document.id).next())
            {
                return Err(Error::at(&document.source.path, &error.message)
                    .on_line(document.source.position(error.span.start)));
            }
        }
        Ok(self.in_each_environment(&driver::evaluate(loaded.project), &expr))
    }

    fn in_each_environment(&self, evaluation: &Evaluation, expr: &Expr) -> Vec<(String, Answer)> {
        let project = &evaluation.project;
        let directory = real_path(&self.directory);
        let is_asked_for = |environment: &Environment| match environment.origin {
            Origin::Unit(unit) => {
                project.units()[unit].facts.directory() == directory
                    || project.folder(environment.root).real_path == directory
            }
            _ => true,
        };
        let runs = project.environments().iter().zip(&evaluation.runs);
        let mut outcomes: Vec<_> = runs
            .filter(|(environment, _)| environment.is_planned() && is_asked_for(environment))
            .map(|(environment, run)| (layout::name(environment), &run.root))
            .collect();
        if outcomes.is_empty() {
            outcomes.extend(evaluation.open.first().map(|open| ("any inputs", open)));
        }
        let answer = |(name, outcome): (&str, &std::sync::Arc<_>)| {
            let (marked, faults) = evaluation.ask(outcome, expr);
            (name.to_owned(), Answer::new(&marked, faults.first(), &self.expression))
        };
        outcomes.into_iter().map(answer).collect()
    }
}

fn text(answers: &[(String, Answer)]) -> String {
    let bold = Style::new().bold();
    let block = |(environment, answer): &(String, Answer)| {
        let note = "it rests on defaults, which inputs that tfmod cannot see may replace";
        let assumed = if answer.is_assumed { Some(note.to_owned()) } else { None };
        let rows = [("value", &answer.value), ("type", &answer.ty), ("error", &answer.error), ("note", &assumed)];
        let row = |(key, text): (&str, &Option<String>)| {
            Some(format!("  {:<6} {}\n", format!("{key}:"), inert::line(text.as_ref()?)))
        };
        format!("{bold}{}{bold:#}\n{}", inert::line(environment), rows.into_iter().filter_map(row).collect::<String>())
    };
    answers.iter().map(block).collect()
}

fn document(answers: &[(String, Answer)]) -> String {
    let entry = |(environment, answer): &(String, Answer)| {
        json!({
            "environment": environment,
            "value": answer.value,
            "type": answer.ty,
            "error": answer.error,
            "known": answer.is_known,
            "sensitive": answer.is_sensitive,
            "assumed": answer.is_assumed,
        })
    };
    json::document(vec![("results", json::array(answers.iter().map(entry)))])
}
