//! `tfmod schemas`

mod add;

use anstyle::Style;
use clap::{Args, Subcommand};
use serde_json::json;

use crate::cli::args::PlainFormat;
use crate::cli::{Exit, terminal};
use crate::disk::SchemaStore;
use crate::report::{inert, json};
use crate::source::Error;
use crate::terraform::schema::{Origin, Release, SchemaKind};

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
pub struct Schemas {
    #[command(subcommand)]
    action: Option<Action>,

    /// How to print the list
    #[arg(long, value_enum, default_value_t = PlainFormat::Text)]
    format: PlainFormat,
}

#[derive(Subcommand)]
enum Action {
    /// Store the exact schemas of a root's providers, for `check` and `fix` to use
    ///
    /// They are kept in your data directory, or in the one that TFMOD_DATA_DIR names.
    Add(add::Add),
}

impl Schemas {
    pub fn run(self) -> Result<Exit, Error> {
        let store = SchemaStore::of_user();
        if let Some(Action::Add(add)) = self.action {
            return add.run(&store);
        }
        let schemas = store.schemas()?;
        let releases: Vec<&Release> = schemas.releases().collect();
        let text =
            if self.format == PlainFormat::Json { document(&releases, &store) } else { table(&releases, &store) };
        terminal::print([text])?;
        Ok(Exit::Clean)
    }
}

fn table(releases: &[&Release], store: &SchemaStore) -> String {
    let bold = Style::new().bold();
    let width = releases.iter().map(|release| release.source().as_str().len()).max().unwrap_or(0);
    let place = store.directory.as_deref().map(inert::path).unwrap_or_default();
    let mut sections = Vec::new();
    for (origin, note) in [(Origin::Embedded, String::new()), (Origin::Stored, format!(" (in {place})"))] {
        let members: Vec<_> = releases.iter().filter(|release| release.origin == origin).collect();
        let mut rows = String::new();
        for provider in members.chunk_by(|a, b| a.source() == b.source()) {
            let versions: Vec<String> = provider.iter().map(|release| release.version.in_full()).collect();
            rows += &format!("  {:width$}  {}\n", provider[0].source().as_str(), versions.join(" "));
        }
        if !rows.is_empty() {
            sections.push(format!("{bold}{}{bold:#}{note}\n{rows}", origin_name(origin)));
        }
    }
    sections.join("\n")
}

fn document(releases: &[&Release], store: &SchemaStore) -> String {
    let entry = |release: &&Release| {
        json!({
            "source": release.source().as_str(),
            "version": release.version.in_full(),
            "origin": origin_name(release.origin),
            "resources": release.count(SchemaKind::Resource),
            "data_sources": release.count(SchemaKind::Data),
            "ephemeral_resources": release.count(SchemaKind::Ephemeral),
        })
    };
    let directory = json!(store.directory.as_ref().map(|path| path.to_string_lossy()));
    json::document(vec![
        ("directory", inert::json(&directory.to_string())),
        ("schemas", json::array(releases.iter().map(entry))),
    ])
}

fn origin_name(origin: Origin) -> &'static str {
    match origin {
        Origin::Embedded => "embedded",
        Origin::Stored => "stored",
    }
}
