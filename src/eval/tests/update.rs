//! An evaluation that is updated after any change equals a fresh one. The guard rests on this.

use std::fmt::Write;

use fastrand::Rng;

use super::setting;
use crate::eval::evaluator::{Evaluator, Outcomes};
use crate::eval::precedent::Precedents;
use crate::eval::{Evaluation, Outcome};
use crate::project::{Folder, NewFile, Project, Revision};
use crate::source::FileId;

const DIRECTORIES: [&str; 4] = ["a", "b", "c", "d"];
const FILES: [&str; 4] = ["main.tf", "more.tf", "terraform.tfvars", "prod.tfvars"];
const TYPES: [&str; 4] = ["any", "list(string)", "map(string)", "object({ k = optional(string, \"d\") })"];
const LITERALS: [&str; 6] = ["[\"x\", \"y\"]", "{ k = \"v\" }", "[]", "{}", "null", "\"text\""];
const EXPRESSIONS: [&str; 9] = [
    "each.value",
    "count.index",
    "var.given",
    "var.given.k",
    "var.given[0]",
    "local.more",
    "module.inner",
    "[for x in var.given : upper(x)]",
    "terraform.workspace",
];
const REPETITIONS: [&str; 5] = ["", "", "count = length(var.given)", "for_each = var.given", "count = 0"];

#[test]
fn an_updated_evaluation_equals_a_fresh_one() {
    let seed = setting("TFMOD_UPDATE_SEED", 1);
    let mut rng = Rng::with_seed(seed);
    let mut reshaped = 0;
    for case in 0..40 {
        let files: Vec<_> =
            DIRECTORIES.iter().map(|directory| (format!("{directory}/main.tf"), text(&mut rng, "main.tf"))).collect();
        let mut evaluation =
            Evaluation::new(Project::in_memory(files.iter().map(|(path, text)| (path.as_str(), text.as_str()))));
        for step in 0..10 {
            let project = evaluation.project.revised(revision(&mut rng, &evaluation.project));
            reshaped += usize::from(!project.has_shape_of(&evaluation.project));
            evaluation = evaluation.update(project.clone());
            assert_eq!(shown(&evaluation), shown(&Evaluation::new(project)), "seed {seed}, case {case}, step {step}");
        }
    }
    assert!((40..360).contains(&reshaped), "both kinds of change must occur");
}

#[test]
fn the_faults_are_those_of_all_contexts() {
    let mut rng = Rng::with_seed(setting("TFMOD_UPDATE_SEED", 1));
    let mut below_a_root = 0;
    for case in 0..100 {
        let evaluation = Evaluation::new(project(&mut rng));
        let mut expected = Vec::new();
        for context in evaluation.project.modules().iter().flat_map(|module| evaluation.contexts(module.id)) {
            let Outcome { faults, request, .. } = &*context.outcome;
            expected.extend(faults.iter().map(|fault| (fault.site, context.environment)));
            if request.concrete.as_ref().is_some_and(|concrete| concrete.root != request.module) {
                below_a_root += faults.len();
            }
        }
        for (environment, run) in evaluation.runs.iter().enumerate() {
            expected.extend(run.faults.iter().map(|fault| (fault.site, Some(environment))));
        }
        let found: Vec<_> = evaluation.faults().map(|(fault, environment)| (fault.site, environment)).collect();
        assert_eq!(found, expected, "case {case}");
    }
    assert!(below_a_root > 0);
}

#[test]
fn a_precedent_changes_no_outcome() {
    let mut rng = Rng::with_seed(setting("TFMOD_UPDATE_SEED", 1));
    for case in 0..200 {
        let evaluation = Evaluation::new(project(&mut rng));
        let memo = Outcomes::default();
        for context in evaluation.project.modules().iter().flat_map(|module| evaluation.contexts(module.id)) {
            let unguided = Evaluator { precedents: &Precedents::default(), ..evaluation.evaluator(&memo) };
            let (mut guided, mut fresh) = (String::new(), String::new());
            write_outcome(&context.outcome, &mut guided);
            write_outcome(&unguided.run(context.outcome.request.clone()), &mut fresh);
            assert_eq!(guided, fresh, "case {case}");
        }
    }
}

#[test]
fn a_reader_of_one_attribute_follows_that_attribute() {
    let main = r#"
variable "settings" {}
output "dns" { value = var.settings.dns }
output "vpn" { value = try(var.settings.vpn, "none") }
output "all" { value = length(var.settings) }
"#;
    let caller = r#"
variable "extra" {}
module "inner" {
  source   = "./inner"
  settings = merge({ dns = "a", vpn = "b" }, var.extra)
}
output "result" { value = "${module.inner.dns} ${module.inner.vpn} ${module.inner.all}" }
"#;
    let mut evaluation = Evaluation::new(Project::in_memory([
        ("terraform.tfvars", "extra = {}\n"),
        ("main.tf", caller),
        ("inner/main.tf", main),
    ]));
    let var_file = evaluation.project.environments()[0].var_files[0];
    for (extra, expected) in [("{ vpn = 1 }", "a 1 2"), ("{ dns = 2 }", "2 b 2"), ("{ dns = 2, more = 3 }", "2 b 3")] {
        let texts = vec![(var_file, format!("extra = {extra}\n"))];
        evaluation = evaluation.update(evaluation.project.revised(Revision { texts, ..Revision::default() }));
        assert_eq!(evaluation.runs[0].root.outputs.value.get("result").unwrap().as_str(), Some(expected));
    }
}

#[test]
fn a_large_caller_takes_nothing_over_from_its_earlier_text() {
    let caller = |value: u8| {
        let locals: String = (0..200).map(|n| format!("  l{n} = {value}\n")).collect();
        format!(
            "locals {{\n{locals}}}\nmodule \"inner\" {{ source = \"./inner\" }}\noutput \"last\" {{ value = local.l199 }}\n"
        )
    };
    let old = Evaluation::new(Project::in_memory([("main.tf", caller(1).as_str()), ("inner/main.tf", "")]));
    let root = &old.runs[0].root;
    assert!(root.precedent.is_some(), "the caller must be large enough to keep its evaluation");
    let texts = vec![(old.project.module(root.request.module).files[0], caller(2))];
    let new = old.update(old.project.revised(Revision { texts, ..Revision::default() }));
    assert_eq!(new.runs[0].root.outputs.value.get("last").unwrap().as_number(), Some(2.0));
}

#[test]
fn instances_share_only_what_does_not_depend_on_them() {
    let text = r#"
resource "terraform_data" "own" {
  for_each         = { a = 1, b = 2 }
  input            = [for each in ["loop"] : each]
  triggers_replace = try(each.value, 0)
}
"#;
    let evaluation = Evaluation::new(Project::in_memory([("main.tf", text)]));
    let triggers =
        |name| evaluation.runs[0].root.instances().map(move |one| one.configuration.get(name).unwrap().to_string());
    assert_eq!(triggers("triggers_replace").collect::<Vec<_>>(), ["1", "2"]);
    assert_eq!(triggers("input").collect::<Vec<_>>(), [r#"["loop"]"#; 2]);
}

fn pick<'a>(rng: &mut Rng, options: &[&'a str]) -> &'a str {
    options[rng.usize(..options.len())]
}

/// Creates a file at a path that is free, and else rewrites or removes it.
/// One with every file in every directory.
fn project(rng: &mut Rng) -> Project {
    let paths = DIRECTORIES.iter().flat_map(|directory| FILES.map(|name| (format!("{directory}/{name}"), name)));
    let files: Vec<_> = paths.map(|(path, name)| (path, text(rng, name))).collect();
    Project::in_memory(files.iter().map(|(path, text)| (&**path, &**text)))
}

fn revision(rng: &mut Rng, project: &Project) -> Revision {
    let name = pick(rng, &FILES);
    let new = NewFile::new(&Folder::default(), &format!("{}/{name}", pick(rng, &DIRECTORIES)), text(rng, name));
    let mut files = (0..project.documents().len() as u32).map(FileId);
    match files.find(|file| project.file(*file).real_path == new.real_path && !project.file(*file).is_removed) {
        None => Revision { created: vec![new], ..Revision::default() },
        Some(file) if rng.u8(..6) == 0 => Revision { removed: vec![file], ..Revision::default() },
        Some(file) => Revision { texts: vec![(file, new.text)], ..Revision::default() },
    }
}

fn text(rng: &mut Rng, name: &str) -> String {
    if name.ends_with(".tfvars") {
        return format!("given = {}\n", pick(rng, &LITERALS));
    }
    if name == "more.tf" {
        return format!("locals {{\n  more = {}\n}}\n", pick(rng, &LITERALS));
    }
    let [ty, default, own, input, trigger, output] =
        [&TYPES[..], &LITERALS, &REPETITIONS, &EXPRESSIONS, &EXPRESSIONS, &EXPRESSIONS]
            .map(|options| pick(rng, options));
    let mut text = format!(
        "variable \"given\" {{\n  type = {ty}\n  default = {default}\n}}\n\
         resource \"terraform_data\" \"own\" {{\n  {own}\n  input = {input}\n  triggers_replace = {trigger}\n}}\n\
         output \"result\" {{\n  value = {output}\n}}\n"
    );
    if rng.bool() {
        let [source, repetition, given] = [&DIRECTORIES[..], &REPETITIONS, &LITERALS].map(|options| pick(rng, options));
        writeln!(text, "module \"inner\" {{\n  source = \"../{source}\"\n  {repetition}\n  given = {given}\n}}")
            .unwrap();
    }
    text
}

fn shown(evaluation: &Evaluation) -> String {
    let mut text = String::new();
    for outcome in evaluation.open.iter().chain(evaluation.runs.iter().map(|run| &run.root)) {
        write_outcome(outcome, &mut text);
    }
    text
}

fn write_outcome(outcome: &Outcome, text: &mut String) {
    writeln!(
        text,
        "{:?} {} {:?} {:?} {:?}",
        outcome.request.module, outcome.outputs.value, outcome.item_marks, outcome.limit, outcome.work
    )
    .unwrap();
    for instance in outcome.instances() {
        writeln!(text, "{}{} = {}", instance.symbol, instance.key, instance.configuration).unwrap();
    }
    for fault in &outcome.faults {
        writeln!(text, "{:?} {}", fault.site, fault.problem.signature(&fault.found)).unwrap();
    }
    for child in &outcome.children {
        writeln!(text, "module.{}{}", child.call, child.key).unwrap();
        write_outcome(&child.outcome, text);
    }
}
