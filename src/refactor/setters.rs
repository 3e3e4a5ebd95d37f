//! Whether every place that gives a variable its value is in sight, so that a refactor can change them all.

use crate::project::{ModuleId, Origin, Project, TerragruntUnit};
use crate::refactor::request::Refusal;
use crate::semantic::Model;
use crate::source::FileId;
use crate::syntax::Expr;
use crate::terraform::{Symbol, var_files};

/// Refuses if something may set the variable that is not among [`Project::callers`], or that serves others too.
pub fn are_in_reach(model: &Model<'_>, module: ModuleId, name: &str) -> Result<(), Refusal> {
    let project = model.project;
    no_hidden_unit(project, module)?;
    let is_stray = |file: &&FileId| {
        !project.var_files_of(module).any(|own| own == **file) || project.folder(module).named_environments.is_empty()
    };
    let strays = project.folder(module).stray_var_files.iter().filter(is_stray);
    if let Some(key) = strays.flat_map(|file| var_files::settings(project.document(*file))).find(|key| key.name == name)
    {
        let why = "this may set the variable, and is in none of the module's environments; name it with `--var-file`, or exclude it";
        return Err(Refusal::at(project, key.span, why));
    }
    for (environment, run) in project.environments().iter().zip(&model.evaluation.runs) {
        if environment.root != module {
            continue;
        }
        let of_units = project.units_of(module).flat_map(|unit| &unit.facts.assignments);
        if environment.assignments.iter().chain(of_units).any(|assignment| assignment.name == name) {
            return Err(Refusal(
                ".tfmod.hcl or a unit's `extra_arguments` set it as `-var` does, and tfmod cannot change that"
                    .to_owned(),
            ));
        }
        let Origin::Unit(position) = environment.origin else { continue };
        let unit = &project.units()[position];
        let is_in_var_file =
            environment.var_files.iter().any(|file| project.document(*file).body.value(name).is_some());
        let is_written = project.input_literals(position).any(|literal| literal.entries.value(name).is_some());
        if !is_written && !is_in_var_file && (run.given(name).is_some() || run.is_partial()) {
            let unit = unit.path.display();
            return Err(Refusal(format!(
                "the Terragrunt unit in {unit} has inputs that are not written out, and may set it"
            )));
        }
        literals_serve_nothing_else(project, position, name)?;
    }
    Ok(())
}

/// Refuses if a Terragrunt unit may run the module, by a source that cannot be followed.
pub fn no_hidden_unit(project: &Project, module: ModuleId) -> Result<(), Refusal> {
    let Some(unit) = project.folder(module).hidden_unit.as_ref().filter(|unit| !unit.is_pinned) else { return Ok(()) };
    Err(Refusal(format!("{}: this unit's source cannot be worked out, and may be the module", unit.file.display())))
}

/// Refuses if a file that Terragrunt adds to the module refers to the declaration.
pub fn no_added_file_reads(project: &Project, module: ModuleId, symbol: &Symbol) -> Result<(), Refusal> {
    match project.units_of(module).find(|unit| unit.facts.adds_reference_to(symbol)) {
        Some(unit) => {
            Err(Refusal(format!("the Terragrunt unit in {} adds a file that reads or sets it", unit.path.display())))
        }
        None => Ok(()),
    }
}

fn literals_serve_nothing_else(project: &Project, position: usize, name: &str) -> Result<(), Refusal> {
    for literal in project.input_literals(position) {
        let Some(entry) = literal.entries.attribute(name) else { continue };
        let mut units = literal.units.iter().map(|unit| &project.units()[*unit]);
        if let Some(other) = units.find(|unit| unit.module.is_none()) {
            let why =
                format!("this value also goes to the unit in {}, whose module is out of sight", other.path.display());
            return Err(Refusal::at(project, entry.key.span, why));
        }
        let may_read_it = |expr: &Expr| {
            expr.as_member().is_some_and(|member| {
                let is_of_inputs = member.base.as_member().is_some_and(|outer| outer.name == "inputs");
                let is_of_outputs = member.base.as_member().is_some_and(|outer| outer.name == "outputs");
                member.name == name && (is_of_inputs || (!literal.is_inline && !is_of_outputs))
            })
        };
        let shares_file = |unit: &&TerragruntUnit| unit.files.iter().any(|(_, file)| *file == entry.key.span.file);
        let files = project.units().iter().filter(shares_file).flat_map(|unit| &unit.files);
        if let Some(reader) =
            files.filter_map(|(_, file)| project.document(*file).body.find_all(may_read_it).pop()).next()
        {
            return Err(Refusal::at(project, reader.span, "this may read the input by its name"));
        }
    }
    Ok(())
}
