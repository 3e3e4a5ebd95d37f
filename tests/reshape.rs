//! What `tfmod reshape` refuses. The fixtures under `reshape/` plan its results.

use crate::support::Tree;

const STEPS: &str = "variable \"steps\" {\n  type = list(object({ name = string, image = string }))\n}\n";
const TWO: &str = "steps = [{ name = \"a\", image = \"x\" }, { name = \"b\", image = \"x\" }]\n";

#[track_caller]
fn refuses(files: &[(&str, &str)], flags: &[&str], why: &str) {
    let tree = Tree::new(files);
    let before = tree.contents();
    tree.run(&[&["reshape", "var.steps"], flags].concat()).exits(2).says(why);
    assert_eq!(tree.contents(), before);
}

/// The list in sight is sorted, so only the code can show that order counts.
#[test]
fn order_that_reaches_the_plan_is_refused_at_its_line() {
    let input = |code: &str| format!("resource \"terraform_data\" \"a\" {{\n  input = {code}\n}}\n");
    let dynamic = |kind: &str, block: &str, content: &str| {
        format!("{kind} \"a\" {{\ndynamic \"{block}\" {{\nfor_each = var.steps\ncontent {{\n{content}\n}}\n}}\n}}\n")
    };
    for (reader, why) in [
        (input("var.steps[0].image"), "main.tf:5: its order reaches the plan: this reads an element by its position"),
        (input("join(\",\", var.steps[*].image)"), "`join` takes the elements in order"),
        (input("{ for at, step in var.steps : step.name => at }"), "reads each element's position"),
        (input("{ for step in var.steps : step.image => step.name... }"), "groups the elements in order"),
        (input("\"%{ for step in var.steps }${step.name}%{ endfor }\""), "this template writes"),
        (format!("locals {{\n  all = concat(var.steps, [])\n}}\n{}", input("local.all")), "`input` have an order"),
        ("output \"steps\" {\n  value = var.steps\n}\n".to_owned(), "output.steps gives the elements in order"),
        ("module \"far\" {\n  source = \"a/b/c\"\n  steps = var.steps\n}\n".to_owned(), "its module is out of sight"),
        (dynamic("data \"aws_iam_policy_document\"", "statement", ""), "the `statement` blocks have an order"),
        (dynamic("resource \"acme_job\"", "step", ""), "no provider schema tells"),
        (dynamic("resource \"aws_db_parameter_group\"", "parameter", "name = parameter.key"), "read their positions"),
    ] {
        refuses(&[("main.tf", &format!("{STEPS}{reader}")), ("terraform.tfvars", TWO)], &[], why);
    }
}

#[test]
fn a_refusal_after_rekeying_names_the_line_as_it_is_on_disk() {
    let counted = "resource \"terraform_data\" \"a\" {\n  count = length(var.steps)\n}\n";
    let main = format!("{STEPS}{counted}output \"ids\" {{\n  value = terraform_data.a[*].id\n}}\n");
    refuses(&[("main.tf", &main), ("terraform.tfvars", TWO)], &[], "main.tf:8: its order reaches the plan");
}

#[test]
fn a_key_must_be_there_and_tell_the_elements_apart() {
    let files = [("main.tf", STEPS), ("terraform.tfvars", TWO)];
    refuses(&files, &["--key", "image"], "terraform.tfvars:1: this element repeats the `image` of another");
    refuses(&files, &["--key", "nmae"], "`--key` takes one of: image, name");
    refuses(&[("main.tf", &STEPS.replace("name", "title"))], &[], "no `for_each` shows its key");
    let optional = STEPS.replace("name = string", "name = optional(string)");
    refuses(
        &[("main.tf", &optional), ("terraform.tfvars", "steps = [{ image = \"x\" }]")],
        &["--key", "name"],
        "has no `name`",
    );
    refuses(&[("main.tf", &STEPS.replace("list(", "set("))], &[], "declared as a set of objects");
}

#[test]
fn a_key_that_is_unknown_until_apply_is_refused() {
    let call = "resource \"terraform_data\" \"a\" {}\nmodule \"m\" {\n  source = \"./m\"\n  \
        steps = [{ name = terraform_data.a.id, image = \"x\" }]\n}\n";
    refuses(&[("main.tf", call), ("m/main.tf", STEPS)], &["m"], "come from terraform_data.a, and may be unknown");
}

#[test]
fn a_null_that_a_caller_passes_stays_null() {
    let optional = STEPS.replace("\n}", "\n  default = null\n}");
    let call = format!("{optional}module \"m\" {{\n  source = \"./m\"\n  steps = var.steps\n}}\n");
    let tree = Tree::new(&[("main.tf", &call), ("m/main.tf", &optional)]);
    tree.run(&["reshape", "var.steps", "m"]).exits(0).says("callers elsewhere must now give a map");
    assert!(tree.read("main.tf").contains("var.steps == null ? null : { for step in var.steps : step.name => step }"));
}
