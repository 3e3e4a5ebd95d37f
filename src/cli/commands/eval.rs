//! `tfmod eval`

use std::path::PathBuf;

use anstyle::Style;
use clap::{Args, ValueHint};
use serde_json::json;

use crate::cli::args::PlainFormat;
use crate::cli::{Exit, terminal};
use crate::disk::{Extent, Survey, Targets, Workers, real_path};
use crate::driver;
use crate::eval::{Evaluation, Outcome};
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

/// What the expression comes to in one environment.
struct Row {
    environment: String,
    answer: Answer,
}

impl Eval {
    pub fn run(self) -> Result<Exit, Error> {
        let rows = Workers::new(None)?.run(|| self.rows())?;
        terminal::print([if self.format == PlainFormat::Json { document(&rows) } else { text(&rows) }])?;
        Ok(if rows.iter().any(|row| row.answer.error.is_some()) { Exit::Findings } else { Exit::Clean })
    }

    fn rows(&self) -> Result<Vec<Row>, Error> {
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
            let answer = Answer::standalone(&expr, &self.expression);
            return Ok(vec![Row { environment: "no module".to_owned(), answer }]);
        };
        // A file that does not parse may be the one that declares a variable sensitive.
        for document in loaded.project.documents() {
            if let Some(error) = &document.error
                && loaded.project.modules_configured_by(document.id).next().is_some()
            {
                let position = document.source.position(error.span.start);
                return Err(Error::at(&document.source.path, &error.message).on_line(position));
            }
        }
        Ok(self.in_each_environment(&driver::evaluate(loaded.project), &expr))
    }

    fn in_each_environment(&self, evaluation: &Evaluation, expr: &Expr) -> Vec<Row> {
        let project = &evaluation.project;
        let directory = real_path(&self.directory);
        let is_asked_for = |environment: &Environment| match environment.origin {
            Origin::Unit(unit) => {
                project.units()[unit].facts.directory() == directory
                    || project.folder(environment.root).real_path == directory
            }
            _ => true,
        };
        let row = |environment: &str, outcome: &Outcome| {
            let (marked, faults) = evaluation.ask(outcome, expr);
            Row { environment: environment.to_owned(), answer: Answer::new(&marked, faults.first(), &self.expression) }
        };
        let mut rows = Vec::new();
        for (environment, run) in project.environments().iter().zip(&evaluation.runs) {
            if environment.is_planned() && is_asked_for(environment) {
                rows.push(row(layout::name(environment), &run.root));
            }
        }
        if rows.is_empty() {
            rows.extend(evaluation.open.first().map(|open| row("any inputs", open)));
        }
        rows
    }
}

fn text(rows: &[Row]) -> String {
    const ASSUMED: &str = "it rests on defaults, which inputs that tfmod cannot see may replace";
    let bold = Style::new().bold();
    let mut text = String::new();
    for Row { environment, answer } in rows {
        text += &format!("{bold}{}{bold:#}\n", inert::line(environment));
        let fields = [
            ("value:", answer.value.as_deref()),
            ("type:", answer.ty.as_deref()),
            ("error:", answer.error.as_deref()),
            ("note:", if answer.is_assumed { Some(ASSUMED) } else { None }),
        ];
        for (label, content) in fields {
            if let Some(content) = content {
                text += &format!("  {label:<6} {}\n", inert::line(content));
            }
        }
    }
    text
}

fn document(rows: &[Row]) -> String {
    let entry = |Row { environment, answer }: &Row| {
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
    json::document(vec![("results", json::array(rows.iter().map(entry)))])
}
