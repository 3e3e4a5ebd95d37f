//! The findings that the driver makes itself, described as rules so that they can be selected and explained.

use crate::edit::{Edit, Fix};
use crate::eval::Evaluation;
use crate::project::Project;
use crate::rule::{Check, Docs, Finding, Group, Rule};
use crate::syntax::{Document, EncodingFault};
use crate::terraform::{FileRole, var_files};

pub const SYNTAX_ERROR: &str = "syntax-error";
pub const LIMIT_REACHED: &str = "limit-reached";
pub const UNUSED_SUPPRESSION: &str = "unused-suppression";

const SYNTAX: Docs = Docs {
    name: SYNTAX_ERROR,
    summary: "A file does not parse",
    explanation: "Terraform refuses the whole module. tfmod goes on with the other files and modules, but makes no \
        change that depends on seeing every reference in this one.",
    caveat: "Only a byte order mark before JSON has a fix.",
    before: "locals {\n  zones = [\"a\", \"b\"\n}\n",
    after: "",
};

const LIMIT: Docs = Docs {
    name: LIMIT_REACHED,
    summary: "A file or an evaluation is past one of tfmod's limits",
    explanation: "Work is bounded by counts, so that every run ends quickly and gives the same result. What lies past a \
        limit reads as unknown, so mistakes there go unreported.",
    caveat: "There is no fix.",
    before: "resource \"terraform_data\" \"many\" {\n  count = 1e9\n}\n",
    after: "",
};

const SUPPRESSION: Docs = Docs {
    name: UNUSED_SUPPRESSION,
    summary: "A `tfmod-ignore` comment silences nothing",
    explanation: "The finding has gone, or the comment names the wrong rule. Left in place, it would hide the next real one.",
    caveat: "There is no fix: tfmod never removes a comment.",
    before: "locals {\n  zones = [\"a\"] # tfmod-ignore: duplicate-key\n}\n",
    after: "",
};

pub fn rules() -> Vec<Rule> {
    let groups = [(Group::Correctness, &SYNTAX), (Group::Suspicious, &LIMIT), (Group::Modernize, &SUPPRESSION)];
    groups.into_iter().map(|(group, docs)| Rule::new(group, docs, Check::Driver)).collect()
}

/// The findings of `syntax-error` and `limit-reached`, each with the name of its rule.
pub fn findings(evaluation: &Evaluation) -> Vec<(&'static str, Finding)> {
    let project = &evaluation.project;
    let mut all = Vec::from_iter(project.documents().iter().filter_map(|document| in_file(project, document)));
    for module in project.modules() {
        if let Some(limit) = evaluation.contexts(module.id).iter().find_map(|context| context.outcome.limit) {
            let message = format!("evaluation stopped at a limit: {}", limit.what);
            all.push((LIMIT_REACHED, Finding::new(limit.site, message)));
        }
    }
    all
}

fn in_file(project: &Project, document: &Document) -> Option<(&'static str, Finding)> {
    match (project.file(document.id).role, &document.error) {
        // It counts only where a call reads it.
        (FileRole::Template, _) => None,
        (FileRole::Terragrunt, Some(_)) if var_files::is_text_template(document) => None,
        (_, Some(error)) if error.is_limit => {
            Some((LIMIT_REACHED, Finding::new(error.span, format!("the file was not read: {error}"))))
        }
        (_, Some(error)) => Some((SYNTAX_ERROR, Finding::new(error.span, &error.message))),
        (_, None) => Some((SYNTAX_ERROR, for_encoding(document.encoding_fault()?))),
    }
}

fn for_encoding(fault: EncodingFault) -> Finding {
    match fault {
        EncodingFault::MarkedJson(mark) => {
            Finding::new(mark, "the file starts with a byte order mark, which Terraform refuses in JSON")
                .fix(Fix::evident("remove the mark", [Edit::delete(mark)]))
        }
        EncodingFault::NotUtf8(bytes) => {
            Finding::new(bytes, "this is not UTF-8, the only encoding that Terraform reads")
                .note("the file may have been saved as Latin-1 or Windows-1252".to_owned())
        }
    }
}
