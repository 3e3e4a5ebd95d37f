//! Runs a refactor that starts from a declaration, as the command of the same name does.

use std::sync::Arc;

use super::session::Opened;
use crate::driver::Analysis;
use crate::driver::result::Change;
use crate::project::ModuleId;
use crate::refactor::Rename;
use crate::refactor::request::{self, Request};
use crate::semantic::Model;
use crate::source::Error;

pub struct Met {
    pub changes: Vec<Change>,
    pub notes: Vec<String>,
}

pub fn meet(opened: Opened<'_>, request: Arc<dyn Request>, module: ModuleId) -> Result<Met, Error> {
    // Any part of the tree that was not read may hold a caller.
    if let Some(error) = opened.unread.first().or(opened.group.errors.first()) {
        return Err(request.refused(error));
    }
    let evaluation = &opened.group.exact().evaluation;
    let project = &evaluation.project;
    let directory = &project.folder(module).real_path;
    if let Some(interface) = request.changed_interface(directory) {
        Rename::has_no_hidden_caller(project, &interface).map_err(|why| request.refused(&why))?;
    }
    let finding = request.finding(&Model::new(evaluation), project.module(module));
    let finding = finding.map_err(|why| request.refused(&why))?;
    let notes = finding.notes.clone();
    let analysis = Analysis::of_request(evaluation.clone(), request::rule(request.clone(), directory.clone()), finding);
    let mut remark = None;
    for spotted in analysis.findings() {
        let offers = spotted.offers();
        if let Some(offer) = offers.fixes.into_iter().next() {
            return Ok(Met { changes: offer.changes, notes });
        }
        remark = offers.remark;
    }
    Err(request.refused(&remark.as_deref().unwrap_or("it would do harm")))
}
