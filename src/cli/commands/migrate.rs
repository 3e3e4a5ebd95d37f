//! `tfmod migrate`

use clap::Args;
use serde_json::json;

use crate::api::{Rules, Upgrade};
use crate::cli::args::{InputArgs, OutputArgs, SelectionArgs, WriteArgs};
use crate::cli::run::Run;
use crate::cli::{Exit, terminal};
use crate::driver::{SYNTAX_ERROR, built_in};
use crate::report::json;
use crate::rule_language::{PACKS, Pack};
use crate::source::Error;
use crate::source::spelling::nearest;

#[derive(Args)]
pub struct Migrate {
    /// A provider and the major version to go to, such as aws@6
    pack: Option<String>,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    write: WriteArgs,
    /// Do not run these rules of the pack, separated by commas
    #[arg(long, value_name = "RULES", value_delimiter = ',', help_heading = "Rules")]
    ignore: Vec<String>,
    #[command(flatten)]
    output: OutputArgs,
}

impl Migrate {
    pub fn run(self) -> Result<Exit, Error> {
        let Self { pack, input, write, ignore, output } = self;
        let Some(name) = pack else {
            terminal::print([if output.format.is_document() { document() } else { table() }])?;
            return Ok(Exit::Clean);
        };
        let pack = find(&name)?;
        let own = pack.rules()?;
        let rules = Rules {
            known: built_in().iter().chain(own.iter()).cloned().collect(),
            // A file that does not parse is not migrated, which must not go unsaid.
            only: Some(built_in().get(SYNTAX_ERROR).into_iter().chain(own.iter()).cloned().collect()),
        };
        let selection = SelectionArgs { ignore, ..SelectionArgs::default() };
        let mut fixing = Run { input, selection, output, rules }.prepare(&write, true)?;
        if let Some(verifier) = &mut fixing.workspace.verifier {
            verifier.upgraded_provider = Some(pack.target.provider);
        }
        fixing.workspace.upgrade = Some(Upgrade { target: pack.target, rules: own });
        fixing.finish()
    }
}

fn find(name: &str) -> Result<&'static Pack, Error> {
    PACKS.iter().find(|pack| pack.name == name).ok_or_else(|| {
        let names = || PACKS.iter().map(|pack| pack.name);
        let hint = match nearest(name, names()) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("expected one of: {}", names().collect::<Vec<_>>().join(", ")),
        };
        Error::new(format!("no pack is named `{name}`; {hint}"))
    })
}

fn table() -> String {
    let width = PACKS.iter().map(|pack| pack.name.len()).max().unwrap_or(0);
    PACKS.iter().map(|pack| format!("{:width$}  {}\n", pack.name, pack.summary)).collect()
}

fn document() -> String {
    let entries = PACKS.iter().map(|pack| json!({ "name": pack.name, "summary": pack.summary }));
    json::document(vec![("packs", json::array(entries))])
}
