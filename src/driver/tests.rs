//! The guard, on changes of a project's shape that no built-in rule makes by itself.

use super::guard::{Harm, State};
use crate::edit::{Edit, Fix};
use crate::eval::Evaluation;
use crate::project::{Folder, NewFile, Project};
use crate::semantic::Model;
use crate::source::{FileId, Span};
use crate::syntax::parse_expr;

const ROOT: &str = "module \"store\" {\n  source = \"./old\"\n  size   = 3\n}\n";
const STORE: &str = "variable \"size\" {}\n\nresource \"terraform_data\" \"disk\" {\n  input = var.size\n}\n";

fn evaluation() -> Evaluation {
    Evaluation::new(Project::in_memory([("main.tf", ROOT), ("old/main.tf", STORE)]))
}

fn span_of(text: &str, part: &str) -> Span {
    let start = text.find(part).unwrap();
    Span::new(FileId(0), start..start + part.len())
}

/// Leads the call to a new directory, which gets this text.
fn moved_to(text: &str) -> Fix {
    let file = NewFile::new(&Folder::default(), "new/main.tf", text.to_owned());
    Fix::evident("", [Edit::replace(span_of(ROOT, "./old"), "./new")]).creating([file]).removing(FileId(1))
}

/// The address that a fix changes, or why it cannot stand.
fn tried(fix: &Fix) -> Result<Option<String>, Harm> {
    let evaluation = evaluation();
    let state = State::new(&evaluation, &evaluation);
    let trial = state.try_fixes(&[fix]).map_err(|charge| charge.against_all)?;
    Ok(state.objection(&trial, &[fix], fix.ground, &[]).map(|charge| charge.against_all.to_string()))
}

#[test]
fn a_module_may_move_to_another_directory() {
    assert_eq!(tried(&moved_to(STORE)).unwrap(), None);
}

#[test]
fn a_moved_module_is_compared_by_address() {
    let reordered = "resource \"terraform_data\" \"disk\" {\n  input = var.size\n}\n\nvariable \"size\" {}\n";
    assert_eq!(tried(&moved_to(reordered)).unwrap(), None);
    let changed = tried(&moved_to(&STORE.replace("var.size", "var.size + 1"))).unwrap();
    assert_eq!(changed.as_deref(), Some("it changes module.store.terraform_data.disk, which works today"));
}

#[test]
fn a_source_that_leads_nowhere_is_refused() {
    let fix = Fix::evident("", [Edit::replace(span_of(ROOT, "./old"), "./gone")]);
    assert!(matches!(tried(&fix), Err(Harm::LosesModule(source)) if source == "./gone"));
}

#[test]
fn a_source_whose_module_lacks_a_variable_is_refused() {
    assert!(matches!(tried(&moved_to("locals {}\n")), Err(Harm::Breaks)));
}

#[test]
fn a_file_that_exists_is_not_created() {
    let fix = Fix::evident("", []).creating([NewFile::new(&Folder::default(), "old/main.tf", String::new())]);
    assert!(matches!(tried(&fix), Err(Harm::Overlap)));
}

#[test]
fn other_code_is_evaluated_with_the_loop_variables_of_its_place() {
    let text = "locals {\n  all = [for at, zone in [\"a\", \"b\"] : 404]\n}\n";
    let evaluation = Evaluation::new(Project::in_memory([("main.tf", text)]));
    let model = Model::new(&evaluation);
    let place = model.expr(span_of(text, "404")).unwrap();
    let context = model.concrete_contexts(place.span).next().unwrap();
    let answers = |code: &str| model.answers_in(context, place, &parse_expr(code).unwrap());

    let texts: Vec<String> = answers("\"${zone}${at}\"").iter().map(|answer| answer.sample.value.to_string()).collect();
    assert_eq!(texts, ["\"a0\"", "\"b1\""]);
    assert_eq!(answers("[1][at]").iter().map(|answer| answer.fails).collect::<Vec<_>>(), [false, true]);
}
