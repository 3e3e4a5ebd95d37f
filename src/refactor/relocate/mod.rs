//! `tfmod move`: takes declarations into a module, out of one, or to another file.

mod addresses;
mod assembly;
mod boundary;
mod cargo;
mod cycles;
mod dependencies;
mod passing;
mod port;
mod providers;
mod shortcuts;
mod text;
mod typing;
mod wiring;

use std::path::{Path, PathBuf};

use super::declarations::declared_names;
use super::draft::Draft;
use super::moved;
use super::request::{self, Refusal, Request, address, in_native_syntax, references_are_in_sight, undeclared};
use crate::edit::{Fix, Move};
use crate::project::Module;
use crate::rule::{Docs, Finding};
use crate::semantic::Model;
use crate::source::Span;
use crate::syntax::Name;
use crate::terraform::{FileRole, Mode, Symbol};
use assembly::Changes;
use boundary::Boundary;
use cargo::Cargo;

const DOCS: Docs = request::docs("move", "Declarations are to stand in another module or file");

#[derive(Clone, Debug)]
pub struct Relocation {
    symbols: Vec<Symbol>,
    target: Target,
}

#[derive(Clone, Debug)]
enum Target {
    /// With the directory of a module that is to be made, as a call would write it.
    Module {
        name: Name,
        source: Option<String>,
    },
    Parent,
    /// A file's name.
    File(String),
}

impl Relocation {
    pub fn parse(addresses: &[String], target: &str, source: Option<&str>) -> Result<Self, Refusal> {
        let target = Target::parse(target, source)?;
        let mut symbols = Vec::new();
        for text in addresses {
            let symbol = address(text).ok_or_else(|| {
                Refusal(format!(
                    "`{text}` is not the address of a whole declaration; write TYPE.NAME, data.TYPE.NAME or module.NAME"
                ))
            })?;
            let can_cross = symbol.has_instances() && !matches!(symbol, Symbol::Resource { mode: Mode::Ephemeral, .. });
            if !can_cross && !matches!(target, Target::File(_)) {
                return Err(Refusal(format!(
                    "only resources, data sources and calls move between modules, and {symbol} is none"
                )));
            }
            if !symbols.contains(&symbol) {
                symbols.push(symbol);
            }
        }
        Ok(Self { symbols, target })
    }

    /// "a.b and c.d", or a count where there are more.
    pub fn subject(&self) -> String {
        match &self.symbols[..] {
            [only] => only.to_string(),
            [first, second] => format!("{first} and {second}"),
            all => format!("{} declarations", all.len()),
        }
    }

    pub fn destination(&self) -> String {
        match &self.target {
            Target::Module { name, .. } => format!("module.{name}"),
            Target::Parent => "the calling module".to_owned(),
            Target::File(name) => name.clone(),
        }
    }

    /// What gets another address.
    pub fn readdressed(&self) -> &[Symbol] {
        if matches!(self.target, Target::File(_)) { &[] } else { &self.symbols }
    }

    /// Where the declaration's name is written, if it is declared once and in native syntax.
    fn place(model: &Model<'_>, module: &Module, symbol: &Symbol) -> Result<Span, Refusal> {
        let project = model.project;
        references_are_in_sight(project, module, symbol.name())?;
        match declared_names(project, module.id, symbol)[..] {
            [] => Err(undeclared(project, module, symbol)),
            [place] if text::is_top_level(project, module, symbol) => in_native_syntax(project, place).map(|()| place),
            [place] => {
                Err(Refusal::at(project, place, format!("{symbol} is no top-level block that both engines read")))
            }
            [_, again, ..] => Err(Refusal::at(project, again, format!("{symbol} is declared here too"))),
        }
    }

    fn across(&self, model: &Model<'_>, boundary: &Boundary<'_>, place: Span) -> Result<Fix, Refusal> {
        let cargo = Cargo::new(model, boundary, &self.symbols)?;
        if cargo.blocks.iter().any(|one| moved::has_state(&one.symbol))
            && let Some(why) = moved::impossible(model.project, boundary.parent)
        {
            return Err(Refusal(why));
        }
        let faults = &model.evaluation.open[boundary.origin.id.index()].faults;
        if let Some(fault) = faults.iter().find(|fault| fault.problem.is_error() && cargo.holds(fault.site)) {
            return Err(Refusal::at(model.project, fault.site, "this fails as it is; `tfmod check` says why"));
        }
        let mut changes = Changes::default();
        let waits = dependencies::carry(model, boundary, &cargo, &mut changes)?;
        cycles::refuse_any(model, boundary, &cargo, &waits)?;
        providers::carry(model, boundary, &cargo, &mut changes)?;
        addresses::follow(model, boundary, &cargo, &mut changes)?;
        wiring::connect(model, boundary, &cargo, &mut changes)?;
        let mut draft = Draft::new(model.evaluation);
        assembly::assemble(&mut draft, model, boundary, &cargo, changes)?;
        let step = |symbol: &Symbol| Move {
            module: boundary.parent.id,
            from: *symbol,
            to: *symbol,
            keys: Vec::new(),
            route: boundary.route(),
        };
        let fix = draft.into_fix(self.title(), place.file).keeping_plan(self.symbols.iter().map(step));
        Ok(fix.unsafe_because("what tfmod cannot see may rely on the old addresses"))
    }

    fn title(&self) -> String {
        format!("Move {} to {}", self.subject(), self.destination())
    }
}

impl Request for Relocation {
    fn docs(&self) -> &'static Docs {
        &DOCS
    }

    fn action(&self) -> String {
        format!("move {}", self.subject())
    }

    fn changed_interface(&self, directory: &Path) -> Option<PathBuf> {
        matches!(self.target, Target::Parent).then(|| directory.to_owned())
    }

    fn finding(&self, model: &Model<'_>, module: &Module) -> Result<Finding, Refusal> {
        let module = model.project.module(module.id);
        let places = self.symbols.iter().map(|symbol| Self::place(model, module, symbol));
        let places = places.collect::<Result<Vec<_>, _>>()?;
        let place = *places.first().ok_or_else(|| Refusal("there is nothing to move".into()))?;
        let finding = Finding::new(place, format!("{} will stand in {}", self.subject(), self.destination()));
        let boundary = match &self.target {
            Target::Module { name, source } => Boundary::inward(model.project, module, name, source.as_deref())?,
            Target::Parent => Boundary::outward(model.project, module)?,
            Target::File(name) => {
                let mut draft = Draft::new(model.evaluation);
                text::to_file(&mut draft, module.id, &self.symbols, name)?;
                return Ok(finding.fix(draft.into_fix(self.title(), place.file).keeping_plan([])));
            }
        };
        let fix = self.across(model, &boundary, place)?;
        let needs_init = boundary.existing.is_none() || self.symbols.iter().any(|one| matches!(one, Symbol::Call(_)));
        let init = if needs_init { Some("run `init` again before you plan".to_owned()) } else { None };
        Ok(finding.fix(fix).note(moved::version_note(model.project, boundary.parent)).note(init))
    }
}

impl Target {
    fn parse(text: &str, source: Option<&str>) -> Result<Self, Refusal> {
        let is_file = [".tf", ".tofu"].iter().any(|ending| text.ends_with(ending));
        let target = match address(text) {
            _ if text == "parent" => Self::Parent,
            // `module.tf` is the file, unless `--source` says otherwise.
            Some(Symbol::Call(name)) if !is_file || source.is_some() => {
                return Ok(Self::Module { name: name.into(), source: source.map(str::to_owned) });
            }
            _ if is_file => {
                let name = text.strip_prefix("./").unwrap_or(text);
                if Path::new(name).components().count() > 1 || FileRole::of(name) != Some(FileRole::Configuration) {
                    return Err(Refusal(format!(
                        "`{text}` is not the bare name of a configuration file; `--in` names the directory"
                    )));
                }
                Self::File(name.to_owned())
            }
            _ => return Err(Refusal(format!("`--to` takes module.NAME, parent or FILE.tf, and not `{text}`"))),
        };
        match source {
            Some(_) => Err(Refusal("`--source` goes only with `--to module.NAME`".into())),
            None => Ok(target),
        }
    }
}
