//! `tfmod reshape`: turns a variable's `list(object)` into a `map(object)`.
//!
//! It takes three steps, and the code works after each. Blocks that count over the list get keys. Then the type, the
//! values and the readers change. Last, the attribute that became the key goes, if nothing needs it in the elements.

mod group;
mod key;
mod order;
mod readers;
mod slimming;
mod values;

use std::path::{Path, PathBuf};

use super::draft::Draft;
use super::rekey::{self, KeyOptions, Positional};
use super::request::{self, Refusal, Request, address, undeclared};
use super::setters;
use super::{count_over_list, index_keyed_for_each, moved};
use crate::edit::Fix;
use crate::project::{Exposure, Module};
use crate::rule::{Docs, Finding};
use crate::semantic::{Model, definition};
use crate::syntax::{Atom, Name, is_identifier};
use crate::terraform::Symbol;
use group::{Group, Variable};
use key::MapKey;

const DOCS: Docs = request::docs("reshape", "A list of objects is to be a map");

pub struct Reshape {
    variable: Name,
    attribute: Option<Name>,
    options: KeyOptions,
}

impl Reshape {
    pub fn parse(variable: &str, attribute: Option<&str>, options: KeyOptions) -> Result<Self, Refusal> {
        let variable = match address(variable) {
            Some(Symbol::Variable(name)) => name,
            _ => return Err(Refusal(format!("`{variable}` is not the address of a variable; write var.NAME"))),
        };
        if let Some(invalid) = attribute.filter(|name| !is_identifier(name)) {
            return Err(Refusal(format!("`--key` takes the name of one attribute, and not `{invalid}`")));
        }
        Ok(Self { variable: variable.into(), attribute: attribute.map(Name::from), options })
    }

    pub fn symbol(&self) -> Symbol {
        Symbol::Variable(Atom::new(&self.variable))
    }

    /// Gives keys to one family of blocks that count over the variable. `None` once there is none.
    fn rekey_next(&self, draft: &mut Draft<'_>, variable: &Variable, key: &MapKey) -> Result<Option<Fix>, Refusal> {
        let evaluation = draft.evaluate();
        let (model, module) = (Model::new(&evaluation), evaluation.project.module(variable.module));
        let is_over_it = |family: &Vec<Positional<'_>>| {
            [family[0].list, definition(&model, family[0].list)]
                .iter()
                .any(|list| model.reference(list.bare()) == Some(variable.symbol()))
        };
        let recognisers: [rekey::Recogniser; 2] = [count_over_list::counted, index_keyed_for_each::index_keyed];
        let mut families = recognisers.into_iter().flat_map(|recognise| rekey::families(&model, module, recognise));
        let Some(family) = families.find(is_over_it) else { return Ok(None) };
        let refuse = |why: &str| {
            draft.refusal(family[0].argument.span(), format!("{} needs keys first, and {why}", family[0].symbol))
        };
        let options = KeyOptions {
            key: Some(key.as_attribute().ok_or_else(|| refuse("only an attribute can be its key"))?),
            ..self.options.clone()
        };
        let fix = rekey::fix(&model, module, &family, &options).map_err(|why| refuse(&why))?;
        draft.edit(fix.edits.clone())?;
        for file in &fix.created {
            draft.create(file.clone())?;
        }
        Ok(Some(fix))
    }
}

impl Request for Reshape {
    fn docs(&self) -> &'static Docs {
        &DOCS
    }

    fn action(&self) -> String {
        format!("reshape {}", self.symbol())
    }

    fn changed_interface(&self, directory: &Path) -> Option<PathBuf> {
        Some(directory.to_owned())
    }

    fn finding(&self, model: &Model<'_>, module: &Module) -> Result<Finding, Refusal> {
        let (project, symbol) = (model.project, self.symbol());
        let declared = module.declarations.get(&symbol).ok_or_else(|| undeclared(project, module, &symbol))?;
        let place = declared.header().ok_or_else(|| Refusal(format!("{symbol} is declared twice")))?;
        let first = Variable { module: module.id, name: self.variable.clone() };
        first.can_change(model)?;
        let key = MapKey::choose(model, &Group::reached_from(model, &first, None), self.attribute.as_ref())?;
        let group = Group::reached_from(model, &first, Some(&key));

        for variable in &group.variables {
            setters::are_in_reach(model, variable.module, &variable.name)?;
            setters::no_added_file_reads(project, variable.module, &variable.symbol())?;
        }
        let mut draft = Draft::new(model.evaluation);
        let mut rekeyed = Vec::new();
        for variable in &group.variables {
            // Each pass leaves one family fewer.
            for _ in 0..project.module(variable.module).declarations.len() {
                let Some(fix) = self.rekey_next(&mut draft, variable, &key)? else { break };
                rekeyed.push(fix);
            }
        }
        let listed = draft.evaluate();
        let listed = Model::new(&listed);
        let readers::Rewritten { mut edits, passed_on } = readers::rewrite(&listed, &draft, &group, &key)?;
        edits.extend(values::edits(&listed, &draft, &group, &key, &passed_on)?);
        draft.edit(edits)?;
        if let Some(edits) = slimming::edits(&Model::new(&draft.evaluate()), &group, &key) {
            draft.edit(edits)?;
        }

        let mut fix = draft.into_fix(format!("Make {symbol} a map, keyed by {}", key.describe()), place.file);
        fix.scripts = rekeyed.iter().flat_map(|step| step.scripts.clone()).collect();
        let mut finding = Finding::new(place, format!("{symbol} is to be a map"));
        for other in &group.variables[1..] {
            let folder = project.folder(other.module).path.display();
            finding = finding.note(format!("{} in {folder} is given this list, and becomes a map too", other.symbol()));
        }
        let advice = format!(
            "TF_VAR_{}, `-var` flags and callers elsewhere must now give a map, keyed by {}",
            self.variable,
            key.describe()
        );
        finding = finding.note(match project.exposure(module.id) {
            Exposure::Published => format!("this breaks the module's interface: {advice}"),
            Exposure::Root | Exposure::Closed => advice,
        });
        if !fix.scripts.is_empty() {
            finding = finding.note("run each environment's script before its next apply".to_owned());
        }
        if !rekeyed.is_empty() {
            finding = finding.note(moved::version_note(project, module));
        }
        let moves = rekeyed.into_iter().flat_map(|step| step.moves.unwrap_or_default());
        Ok(finding.fix(fix.unsafe_because("what tfmod cannot see may still give a list").keeping_plan(moves)))
    }
}
