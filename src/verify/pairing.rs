//! Finds the state that each environment of a root is deployed to.
//!
//! Against another environment's state, the old code and the new both plan to replace nearly everything, and a
//! replacement that only the new code would cause is lost among those.

use std::env;

use super::{Trial, environments, objection};
use crate::project::{Environment, ModuleId, Origin};
use crate::source::Error;

const DEFAULT: &str = "default";

/// One run of the engine.
pub struct Question<'a> {
    pub environment: &'a Environment,
    /// `None` for the one that is selected.
    pub workspace: Option<String>,
}

impl Question<'_> {
    /// The words that a message about this run starts with.
    pub fn context(&self) -> String {
        let inputs = Some(&self.environment.name).filter(|name| !name.is_empty()).map(|name| format!("with {name}, "));
        let state = self.workspace.as_ref().map(|name| format!("in the workspace {name}, "));
        inputs.into_iter().chain(state).collect()
    }
}

/// Fails where an environment's state cannot be told.
pub(super) fn plans<'a>(trial: &Trial<'a>, root: ModuleId) -> Result<Vec<Question<'a>>, Error> {
    let mut environments: Vec<&Environment> = environments(trial.project, root).collect();
    let workspaces = trial.engine(root).workspaces()?;
    // A table may have keys for workspaces that nobody has made, and which so have no state to harm.
    let is_made =
        |one: &&Environment| one.workspace.as_ref().is_none_or(|own| workspaces.iter().any(|name| name == own));
    if environments.iter().any(is_made) {
        environments.retain(|one| one.origin == Origin::Named || is_made(one));
    }
    let is_named_by_user = !trial.project.folder(root).named_environments.is_empty();
    if let [environment] = environments[..]
        && namesake(environment, &workspaces).is_none()
    {
        if workspaces.len() <= 1 || is_named_by_user || env::var_os("TF_WORKSPACE").is_some() {
            return Ok(vec![Question { environment, workspace: None }]);
        }
        if environment.name.is_empty() {
            return in_each(trial, environment, workspaces);
        }
    }
    let namesakes: Vec<_> = environments.iter().map(|environment| namesake(environment, &workspaces)).collect();
    let mut questions = Vec::new();
    for (environment, own) in environments.into_iter().zip(&namesakes) {
        // `eu/prod.tfvars` and `us/prod.tfvars` cannot both be the workspace `prod`.
        let workspace = match own.filter(|_| namesakes.iter().filter(|other| *other == own).count() == 1) {
            Some(own) => Some(own.to_owned()),
            None => settled_in(trial, environment, &workspaces)?,
        };
        questions.push(Question { environment, workspace });
    }
    Ok(questions)
}

/// The workspace that an environment is named after: `prod` for `prod.tfvars`, or for `env/prod/main.tfvars`.
fn namesake<'w>(environment: &Environment, workspaces: &'w [String]) -> Option<&'w str> {
    if let Some(own) = &environment.workspace {
        return workspaces.iter().map(String::as_str).find(|name| name == own);
    }
    let own_file = environment.name.rsplit(" + ").next()?;
    let stem = own_file.trim_end_matches(".json").trim_end_matches(".tfvars");
    stem.rsplit(['/', '\\']).find_map(|part| workspaces.iter().map(String::as_str).find(|name| *name == part))
}

/// Without var files, it is the workspaces that tell the environments apart.
fn in_each<'a>(
    trial: &Trial<'a>,
    environment: &'a Environment,
    mut workspaces: Vec<String>,
) -> Result<Vec<Question<'a>>, Error> {
    // It always exists, and code that looks its settings up by workspace often has none for it.
    if !trial.engine(environment.root).has_state(DEFAULT)? {
        workspaces.retain(|name| name != DEFAULT);
    }
    Ok(workspaces.into_iter().map(|name| Question { environment, workspace: Some(name) }).collect())
}

/// The workspace in which the old code has nothing to change, which shows that it was applied with these inputs.
fn settled_in(trial: &Trial<'_>, environment: &Environment, workspaces: &[String]) -> Result<Option<String>, Error> {
    let candidates = if workspaces.len() > 1 { workspaces.iter().cloned().map(Some).collect() } else { vec![None] };
    for workspace in candidates {
        let question = Question { environment, workspace };
        if trial.ask_of_old_code(&question)?.is_settled() {
            return Ok(question.workspace);
        }
    }
    let why = format!(
        "cannot tell which state belongs to {}: no workspace has its name or is up to date with it; \
         select its backend and workspace, and verify it alone with `--var-file`",
        environment.name
    );
    Err(objection(trial.project, environment.root, &why))
}
