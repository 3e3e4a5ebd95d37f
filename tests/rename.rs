//! What `tfmod rename` refuses, and what it says it cannot reach. The rewrites themselves are fixtures.

use crate::support::{Tree, UNPARSABLE};

const DISK: &str =
    "variable \"size\" {\n  default = 1\n}\n\nresource \"terraform_data\" \"disk\" {\n  input = var.size\n}\n";
const SITE: &str = "output \"url\" {\n  value = \"u\"\n}\n";
const CALL: &str = "module \"site\" {\n  source = \"./site\"\n}\n";

#[track_caller]
fn refuses(files: &[(&str, &str)], args: &[&str], why: &str) {
    let tree = Tree::new(files);
    let before = tree.contents();
    tree.run(&[&["rename"], args].concat()).exits(2).says(why);
    assert_eq!(tree.contents(), before);
}

#[test]
fn refuses_a_wrong_address_or_name() {
    let files = [("main.tf", DISK), ("other.tf", "variable \"taken\" {}\n")];
    for (old, new, why) in [
        ("size", "capacity", "not the address of a declaration"),
        ("terraform_data.disk[0]", "volume", "not the address of a declaration"),
        ("var.size", "var.1st", "not a valid name"),
        ("var.size", "var.count", "reserved"),
        ("var.size", "local.size2", "only the last part"),
        ("terraform_data.disk", "null_resource.volume", "only the last part"),
        ("var.size", "var.size", "has that name already"),
        ("var.size", "var.taken", "other.tf:1: var.taken is declared already"),
        ("var.sise", "var.capacity", "did you mean var.size?"),
    ] {
        refuses(&files, &[old, new], why);
    }
    refuses(&files, &["var.size", "capacity", "absent"], "absent: cannot read");
    refuses(&[("main.tf", CALL), ("site/main.tf", SITE)], &["output.url", "link"], "the one in site does");
}

#[test]
fn refuses_a_name_that_already_means_something() {
    let history = "moved {\n  from = terraform_data.volume\n  to   = terraform_data.disk\n}\n";
    refuses(&[("main.tf", DISK), ("moved.tf", history)], &["terraform_data.disk", "volume"], "moved.tf:2");
    refuses(&[("main.tf", DISK), ("prod.tfvars", "size = 2\ngb = 3\n")], &["var.size", "gb"], "prod.tfvars:2");
}

#[test]
fn refuses_where_a_file_cannot_be_read_or_written() {
    refuses(&[("main.tf", DISK), ("broken.tf", UNPARSABLE)], &["var.size", "gb"], "broken.tf does not parse");
    refuses(&[("main.tf", DISK), ("prod.tfvars", "size = = 2\n")], &["var.size", "gb"], "prod.tfvars does not parse");
    let caller = "module \"disk\" {\n  source = \"../disk\"\n  size   = 2\n}\n";
    let files = [("disk/main.tf", DISK), ("legacy/main.tf", caller), (".tfmod.hcl", "exclude = [\"legacy\"]\n")];
    refuses(&files, &["var.size", "gb", "disk"], "legacy/main.tf:3");
}

#[test]
fn refuses_where_a_reader_of_an_output_may_be_hidden() {
    for (reader, why) in [
        ("locals {\n  a = module.site[terraform.workspace]\n}\n", "a name that is computed"),
        ("locals {\n  a = [for value in module.site : value]\n}\n", "a loop over all outputs"),
        ("locals {\n  a = templatefile(\"t\", { site = module.site })\n}\n", "`templatefile` takes all outputs"),
        ("locals {\n  a = [for s in [module.site, { url = \"own\" }] : s.url]\n}\n", "another value too"),
        ("output \"all\" {\n  value = { site = module.site }\n}\n", "passes all outputs on"),
        ("module \"far\" {\n  source = \"a/b/c\"\n  site   = module.site\n}\n", "passes all outputs on"),
    ] {
        refuses(
            &[("main.tf", CALL), ("reader.tf", reader), ("site/main.tf", SITE)],
            &["output.url", "link", "site"],
            why,
        );
    }
}

#[test]
fn refuses_where_the_plan_would_change() {
    let reader = "output \"link\" {\n  value = try(module.site.link, \"none\")\n}\n";
    let files = [("main.tf", CALL), ("reader.tf", reader), ("site/main.tf", SITE)];
    refuses(&files, &["output.url", "link", "site"], "it would change output.link");
}

#[test]
fn lists_what_it_cannot_reach() {
    let tree = Tree::new(&[
        ("app/main.tf", DISK),
        ("app/outputs.tf", SITE),
        ("deploy.sh", "export TF_VAR_sizes=1\nexport TF_VAR_size=2\nterraform output -raw url\n"),
        ("live/terragrunt.hcl", "inputs = {\n  size = 3\n}\n"),
        ("values/prod.tfvars", "size = 4\n"),
        ("dns/main.tf", "output \"a\" {\n  value = data.terraform_remote_state.app.outputs.url\n}\n"),
    ]);
    let ran = tree.run(&["rename", "var.size", "gb", "app", "--dry-run"]).exits(1);
    ran.says("deploy.sh:2").says("terragrunt.hcl:2").says("+gb = 4").never_says("deploy.sh:1");
    tree.run(&["rename", "output.url", "link", "app"]).exits(0).says("deploy.sh:3").says("dns/main.tf:2");

    tree.run(&["rename", "var.size", "gb", "app", "--var-file", "values/prod.tfvars"])
        .exits(0)
        .never_says("prod.tfvars:1");
    assert_eq!(tree.read("values/prod.tfvars"), "gb = 4\n");
}

#[test]
fn refuses_what_a_caller_hides_or_remembers() {
    let history =
        format!("{CALL}moved {{\n  from = module.site.terraform_data.volume\n  to   = terraform_data.own\n}}\n");
    refuses(&[("main.tf", &history), ("site/main.tf", DISK)], &["terraform_data.disk", "volume", "site"], "main.tf:5");
    let computed = "module \"site\" {\n  source = \"./sites/${var.flavour}\"\n  size   = 2\n}\n";
    refuses(&[("main.tf", computed), ("sites/a/main.tf", DISK)], &["var.size", "gb", "sites/a"], "source is computed");
    let repeated = format!("{CALL}resource \"terraform_data\" \"each\" {{\n  for_each = module.site\n}}\n");
    refuses(&[("main.tf", &repeated), ("site/main.tf", SITE)], &["output.url", "link", "site"], "over all outputs");
}
