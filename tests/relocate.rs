//! What `tfmod move` refuses, and what a fixture cannot show. The fixtures under `move/` plan its results.

use crate::support::Tree;

const NEW: &[&str] = &["--to", "module.new", "--source", "new"];
const OLD: &[&str] = &["--to", "module.old"];
const CALL: &str = "module \"old\" {\n  source = \"./old\"\n}\n";

fn resource(name: &str, body: &str) -> String {
    format!("resource \"terraform_data\" \"{name}\" {{\n{body}\n}}\n")
}

/// Moving `terraform_data.a` and `terraform_data.b` from a root that also has `rest`.
#[track_caller]
fn refuses(a: &str, b: &str, rest: &str, target: &[&str], why: &str) {
    let main = [resource("a", a), resource("b", b), rest.to_owned()].concat();
    let tree = Tree::new(&[("main.tf", &main), ("old/main.tf", &resource("kept", ""))]);
    let before = tree.contents();
    tree.run(&[&["move", "terraform_data.a", "terraform_data.b"], target].concat()).exits(2).says(why);
    assert_eq!(tree.contents(), before);
}

#[test]
fn a_cycle_is_refused_and_named() {
    let (reads, waits) = ("input = terraform_data.x.id", "depends_on = [terraform_data.x]");
    let why = "a cycle, in which each waits for the next";
    refuses("", reads, &resource("x", "depends_on = [terraform_data.a]"), NEW, why);
    refuses("", waits, &resource("x", "input = terraform_data.a.id"), NEW, why);
    refuses("", reads, &format!("{CALL}{}", resource("x", "depends_on = [module.old]")), OLD, why);
    let through_provider = format!(
        "provider \"acme\" {{\n  token = terraform_data.x.id\n}}\nresource \"acme_thing\" \"y\" {{}}\n{}",
        resource("x", "depends_on = [terraform_data.a]")
    );
    refuses("", "input = acme_thing.y.id", &through_provider, NEW, why);
}

#[test]
fn a_module_that_is_not_the_calls_alone_is_refused() {
    refuses("", "", &format!("{CALL}{}", CALL.replace("\"old\"", "\"twin\"")), OLD, "would gain what moves");
    refuses("", "", &CALL.replace("}", "  count = 2\n}"), OLD, "has `count`");
    refuses("", "", &CALL.replace("./old", "acme/old/aws"), OLD, "calls no local module");
    refuses("", "", "", OLD, "`--source DIR` makes a new module");
    refuses("", "", "", &["--to", "module.new", "--source", "old"], "holds a module already");
    refuses("", "", "", &["--to", "parent"], "nothing under the working directory calls");
}

#[test]
fn what_cannot_cross_a_call_is_refused() {
    refuses("input = upper([])", "", "", NEW, "main.tf:2: this fails as it is");
    let trigger = "lifecycle {\nreplace_triggered_by = [terraform_data.a]\n}";
    refuses("", "", &resource("x", trigger), NEW, "main.tf:9: `replace_triggered_by` names terraform_data.a");
    let whole = format!("{CALL}output \"all\" {{\n  value = [module.old, terraform_data.a.id]\n}}\n");
    refuses("", "", &whole, OLD, "reads all outputs of module.old");
    let back = format!("{CALL}moved {{\n  from = module.old.terraform_data.a\n  to = terraform_data.a\n}}\n");
    refuses("", "", &back, OLD, "take it out first");
    refuses("", "", "terraform {\n  required_version = \"~> 1.0.0\"\n}\n", NEW, "`moved` blocks need version");
}

#[test]
fn a_data_source_is_not_made_to_wait() {
    let main =
        [resource("x", ""), resource("a", "depends_on = [terraform_data.x]"), "data \"acme_image\" \"b\" {}\n".into()];
    let tree = Tree::new(&[("main.tf", &main.concat())]);
    let args = [&["move", "terraform_data.a", "data.acme_image.b"], NEW].concat();
    tree.run(&args).exits(2).says("would put off reading data.acme_image.b");
}

#[test]
fn wrong_arguments_say_what_is_right() {
    let tree =
        Tree::new(&[("main.tf", &resource("disk", "")), ("old/main.tf", &resource("disk", "")), ("call.tf", CALL)]);
    for (args, why) in [
        (&["terraform_data.dsik", "--to", "disk.tf"][..], "did you mean terraform_data.disk?"),
        (&["terraform_data.disk[0]", "--to", "disk.tf"], "not the address of a whole declaration"),
        (&["var.size", "--to", "parent"], "only resources, data sources and calls"),
        (&["terraform_data.disk", "--to", "storage"], "`--to` takes module.NAME, parent or FILE.tf"),
        (&["terraform_data.disk", "--to", "old/disk.tf"], "`--in` names the directory"),
        (&["terraform_data.disk", "--to", "disk_override.tf"], "would be an override file"),
        (&["terraform_data.disk", "--to", "disk.tofu"], "between .tf and .tofu"),
        (&["terraform_data.disk", "--to", "module.old"], "old/main.tf:1: terraform_data.disk is declared already"),
        (&["module.old", "--to", "module.old"], "cannot move into itself"),
    ] {
        tree.run(&[&["move"], args].concat()).exits(2).says(why);
    }
}

#[test]
fn a_file_that_is_left_empty_goes_and_scripts_are_pointed_out() {
    let tree = Tree::new(&[("main.tf", CALL), ("a.tf", &resource("a", "")), ("old/main.tf", &resource("kept", ""))]);
    tree.write("deploy.sh", "terraform apply -target=terraform_data.a\n");
    tree.run(&[&["move", "terraform_data.a"], OLD].concat()).exits(0).says("deploy.sh:1: this may still mean");
    assert!(!tree.path("a.tf").exists());
    assert_eq!(tree.read("old/main.tf"), format!("{}\n{}", resource("kept", ""), resource("a", "")));
}

#[test]
fn an_alias_is_passed_in_and_found_again_on_the_way_out() {
    let providers = "provider \"aws\" {\n  alias = \"west\"\n}\n";
    let topic = "resource \"aws_sns_topic\" \"a\" {\n  provider = aws.west\n}\n";
    let tree = Tree::new(&[("main.tf", &[providers, CALL, topic].concat())]);
    tree.write("old/main.tf", "resource \"aws_sqs_queue\" \"kept\" {}\n");
    tree.run(&[&["move", "aws_sns_topic.a"], OLD].concat()).exits(0);
    assert!(tree.read("main.tf").contains("providers = {\n    aws      = aws\n    aws.west = aws.west\n  }"));
    assert!(tree.read("old/versions.tf").contains("configuration_aliases = [aws.west]"));

    tree.write("main.tf", [providers, &CALL.replace("}", "  providers = { aws = aws.west }\n}")].concat());
    tree.run(&["move", "aws_sqs_queue.kept", "--to", "parent", "--in", "old"]).exits(0);
    assert!(tree.read("main.tf").contains("resource \"aws_sqs_queue\" \"kept\" {\n  provider = aws.west\n}"));
}
