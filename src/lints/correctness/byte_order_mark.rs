//! A CSV file's byte order mark has become part of its first column's name.

use crate::edit::Fix;
use crate::eval::{Oddity, Problem, Refusal};
use crate::rule::{Docs, FaultRule, Finding, Group};
use crate::semantic::{Incident, Model};
use crate::syntax::{BYTE_ORDER_MARK, Expr};

pub const RULE: FaultRule = FaultRule { group: Group::Correctness, docs: &DOCS, diagnose, repair };

const DOCS: Docs = Docs {
    name: "byte-order-mark",
    summary: "A CSV file's byte order mark has become part of its first column's name",
    explanation: "Excel starts a file that is saved as \"CSV UTF-8\" with this invisible character, and `csvdecode` keeps \
        it. The fix trims it in the code, so that the file can be saved that way again.",
    caveat: "Unsafe where `try` or `lookup` hides the fault: the column takes effect.",
    before: r#"
locals {
  export = "\ufeffname,port\nweb,443\n"
  names  = [for row in csvdecode(local.export) : row.name]
}
"#,
    after: r#"
locals {
  export = "\ufeffname,port\nweb,443\n"
  names  = [for row in csvdecode(trimprefix(local.export, "\ufeff")) : row.name]
}
"#,
};

fn diagnose(model: &Model<'_>, incident: &Incident<'_>) -> Option<Finding> {
    let column = marked_column(incident)?;
    let message = format!("the column {} has a byte order mark in front of its name", incident.quote(column));
    let text = marked_text(model, incident, column).map(|text| text.span);
    Some(Finding::new(incident.site, message).related(text, "this text starts with the mark"))
}

fn repair(model: &Model<'_>, incident: &Incident<'_>) -> Option<Vec<Fix>> {
    let text = marked_text(model, incident, marked_column(incident)?)?;
    Some(vec![Fix::evident("trim the mark", model.edit().wrap(text, "trimprefix(", r#", "\ufeff")"#))])
}

/// The name that is read, if the row has it with the mark.
fn marked_column<'a>(incident: &'a Incident<'_>) -> Option<&'a str> {
    let (Problem::NoSuchKey(name)
    | Problem::Call(_, Refusal::MissingKey(name))
    | Problem::Odd(Oddity::NearKey(name, _))) = &incident.problem
    else {
        return None;
    };
    incident.found.ty().field(&format!("{BYTE_ORDER_MARK}{name}")).map(|_| name.as_str())
}

/// The argument of a `csvdecode` that gives the column, in the module or one that calls it.
fn marked_text<'a>(model: &Model<'a>, incident: &Incident<'_>, column: &str) -> Option<&'a Expr> {
    let start = format!("{BYTE_ORDER_MARK}{column}");
    let above = model.project.above([incident.module]);
    let mut texts = Vec::new();
    for module in model.project.modules().iter().filter(|module| above[module.id.index()]) {
        model.project.walk(module.id, &mut |expr| texts.extend(expr.args_of("csvdecode").and_then(<[_]>::first)));
    }
    let is_marked =
        |text: &&Expr| model.values(text).iter().filter_map(|it| it.as_str()).any(|it| it.starts_with(&start));
    texts.into_iter().find(is_marked)
}
