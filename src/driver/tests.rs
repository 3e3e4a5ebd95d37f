//! The guard, on changes that no built-in rule makes by itself.

use super::guard::{Harm, State};
use crate::edit::{Edit, Fix, Ground};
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

/// Each `(1 + N)` may be rewritten. Most blocks read an earlier one, and some pass it through a call.
fn chained(random: &mut fastrand::Rng) -> String {
    let mut text = String::new();
    for own in 0..8 {
        let earlier = match random.usize(..2 * own + 1) {
            other if other < own => format!("terraform_data.r{other}.input"),
            _ => "0".to_owned(),
        };
        let mut input = format!("{earlier} + (1 + {own})");
        if random.usize(..4) == 0 {
            text += &format!("module \"m{own}\" {{\n  source = \"./old\"\n  size   = {input}\n}}\n");
            input = "0".to_owned();
        }
        text += &format!("resource \"terraform_data\" \"r{own}\" {{\n  input = {input}\n}}\n");
    }
    text
}

#[test]
fn what_is_pinned_on_a_fix_is_what_it_does_alone() {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut broken, mut changed) = (0, 0);
    for _ in 0..100 {
        let root = chained(&mut random);
        let evaluation = Evaluation::new(Project::in_memory([("main.tf", &*root), ("old/main.tf", STORE)]));
        let state = State::new(&evaluation, &evaluation);
        let fix = |own: usize| {
            let text = match random.usize(..12) {
                0 => "([] + 1)".to_owned(),
                1..4 => "(100)".to_owned(),
                _ => format!("({own} + 1)"),
            };
            Fix::evident("", [Edit::replace(span_of(&root, &format!("(1 + {own})")), text)])
        };
        let fixes: Vec<Fix> = (0..8).map(fix).collect();
        let fixes: Vec<&Fix> = fixes.iter().collect();
        let objection =
            |fixes: &[&Fix]| state.try_fixes(fixes).map(|trial| state.objection(&trial, fixes, Ground::Identity, &[]));
        match objection(&fixes) {
            Err(charge) => {
                for (position, _) in charge.against_each {
                    assert!(objection(&[fixes[position]]).is_err(), "{position} in {root}");
                    broken += 1;
                }
            }
            Ok(charge) => {
                for (position, _) in charge.into_iter().flat_map(|charge| charge.against_each) {
                    assert!(matches!(objection(&[fixes[position]]), Ok(Some(_))), "{position} in {root}");
                    changed += 1;
                }
            }
        }
    }
    assert!(broken > 10 && changed > 10, "only {broken} and {changed} were pinned");
}
