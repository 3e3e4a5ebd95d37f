//! Subcommands, flags and exit codes.

use std::process::Stdio;

use crate::support::{BROKEN, FIXED, Ran, TFMOD, Tree, UNPARSABLE};

#[test]
fn check_reports_and_fix_repairs() {
    let tree = Tree::new(&[("main.tf", BROKEN)]);
    tree.run(&["check"]).exits(1).says("--> main.tf:2:").says("1 can be fixed with `tfmod fix`");
    assert_eq!(tree.read("main.tf"), BROKEN);
    tree.run(&["fix"]).exits(0).says("Fixed 1 finding in 1 file. Nothing is left.");
    assert_eq!(tree.read("main.tf"), FIXED);
    tree.run(&["fix"]).exits(0).says("No findings in 1 file.");
}

#[test]
fn a_dry_run_prints_only_the_diff_even_where_colour_is_forced() {
    let tree = Tree::new(&[("a/main.tf", BROKEN), ("b/main.tf", UNPARSABLE)]);
    let ran = Ran::of(tree.command(TFMOD).args(["fix", "--dry-run"]).env("CLICOLOR_FORCE", "1")).exits(1);
    assert_eq!(
        ran.stdout,
        "--- a/a/main.tf\n+++ b/a/main.tf\n@@ -1,3 +1,3 @@\n resource \"terraform_data\" \"zone\" {\n\
         -  for_each = [\"a\", \"b\"]\n+  for_each = toset([\"a\", \"b\"])\n }\n"
    );
    ran.says("syntax-error").says("Would fix 1 finding");
    assert_eq!(tree.read("a/main.tf"), BROKEN);
}

#[test]
fn a_file_that_does_not_parse_stops_no_other_module() {
    let tree = Tree::new(&[("a/main.tf", UNPARSABLE), ("b/main.tf", BROKEN)]);
    tree.run(&["fix"]).exits(1).says("error[syntax-error]").says("Left: 1 error.");
    assert_eq!(tree.read("b/main.tf"), FIXED);
}

#[test]
fn wrong_usage_exits_with_2_and_writes_nothing() {
    let tree = Tree::new(&[("main.tf", BROKEN)]);
    tree.run(&["fix", ".", "absent"]).exits(2).says("absent: cannot read");
    tree.run(&["fix", "--var-file", "absent.tfvars"]).exits(2).says("absent.tfvars");
    tree.run(&["fix", "--select", "corectness"]).exits(2).says("did you mean `correctness`?");
    tree.run(&["fix", "--jobs", "0"]).exits(2);
    tree.run(&["fix", "-i"]).exits(2).says("needs a terminal");
    tree.run(&["explain", "sintax-error"]).exits(2).says("did you mean `syntax-error`?");
    assert_eq!(tree.read("main.tf"), BROKEN);
}

#[test]
fn fail_on_sets_the_severity_that_fails() {
    let tree = Tree::new(&[
        ("note/main.tf", "# tfmod-ignore: syntax-error\nlocals {}\n"),
        ("warning/main.tf", "resource \"terraform_data\" \"many\" {\n  count = 1e9\n}\n"),
    ]);
    tree.run(&["check", "note"]).exits(0).says("1 note");
    tree.run(&["check", "note", "--fail-on", "note"]).exits(1);
    tree.run(&["check", "warning"]).exits(1);
    tree.run(&["check", "warning", "--fail-on", "error"]).exits(0);
}

#[test]
fn quiet_leaves_only_findings_and_statistics_only_counts() {
    let tree = Tree::new(&[("a/main.tf", UNPARSABLE), ("b/main.tf", UNPARSABLE)]);
    assert_eq!(tree.run(&["check", "--quiet"]).says("a/main.tf").stderr, "");
    let table = tree.run(&["check", "--statistics"]).exits(1).stdout;
    assert_eq!(table, "  found  with fix  severity  rule\n      2         0  error     syntax-error\n");
}

#[test]
fn the_flag_outweighs_no_color_which_outweighs_forced_colour() {
    let tree = Tree::new(&[("main.tf", BROKEN)]);
    let run = |when: &str, variables: &[&str]| {
        Ran::of(tree.command(TFMOD).args(["check", "--color", when]).envs(variables.iter().map(|name| (name, "1"))))
    };
    run("auto", &[]).never_says("\x1b");
    run("auto", &["CLICOLOR_FORCE"]).says("\x1b[");
    run("auto", &["CLICOLOR_FORCE", "NO_COLOR"]).never_says("\x1b");
    run("always", &["NO_COLOR"]).says("\x1b[");
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let tree = Tree::new(&[("main.tf", BROKEN)]);
    for (args, code) in [(&["check"][..], 1), (&["fix", "--dry-run"], 1), (&["completions", "bash"], 0), (&["man"], 0)]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = tree.command(TFMOD);
        command.args(args).stdout(writer.try_clone().unwrap()).stderr(Stdio::from(writer));
        assert_eq!(command.status().unwrap().code(), Some(code), "{args:?}");
    }
}

#[test]
fn output_is_the_same_for_any_number_of_jobs() {
    let tree = Tree::new(&[]);
    for index in 0..40 {
        tree.write(&format!("m{index}/main.tf"), format!("{}{BROKEN}", "# padding\n".repeat(index * 7 % 11)));
        tree.write(&format!("m{index}/sub/main.tf"), UNPARSABLE);
    }
    let run = |jobs: &str| {
        let ran = tree.run(&["fix", "--dry-run", "--verbose", "--jobs", jobs]).says("Would fix 40 findings");
        (ran.stdout, ran.stderr)
    };
    assert_eq!(run("1"), run("7"));
}

#[test]
fn every_listed_rule_can_be_explained() {
    let tree = Tree::new(&[]);
    let table = tree.run(&["rules"]).exits(0).says("syntax-error").stdout;
    for rule in tree.json(&["rules"])["rules"].as_array().unwrap() {
        let name = rule["name"].as_str().unwrap();
        assert!(table.contains(name));
        tree.run(&["explain", name]).exits(0).says(rule["summary"].as_str().unwrap());
    }
}

#[test]
fn completions_and_the_manual_know_the_flags() {
    let tree = Tree::new(&[]);
    for shell in ["bash", "zsh", "fish"] {
        tree.run(&["completions", shell]).exits(0).says("dry-run");
    }
    tree.run(&["man"]).exits(0).says(".TH tfmod").says("TFMOD FIX").says(r"\-\-dry\-run");
    tree.run(&["man"]).says("TFMOD SCHEMAS ADD").says(r"\-\-provider\-version");
}

#[test]
fn eval_answers_for_each_environment() {
    let tree = Tree::new(&[
        ("app/main.tf", "variable \"zones\" {\n  type = list(string)\n}\n"),
        ("app/dev.tfvars", "zones = [1]\n"),
        ("app/prod.tfvars", "zones = [1, 2]\n"),
    ]);
    assert_eq!(
        tree.run(&["eval", "var.zones[1]", "app"]).exits(1).stdout,
        "dev.tfvars\n  error: `var.zones` has no element 1\nprod.tfvars\n  value: \"2\"\n  type:  string\n"
    );
    let answers = tree.json(&["eval", "var.zones", "app", "--var-file", "app/dev.tfvars"]);
    assert_eq!(answers["results"][0]["type"], "list(string)");
    assert_eq!(answers["results"].as_array().unwrap().len(), 1);
    Tree::new(&[]).run(&["eval", "-1 + 3"]).exits(0).says("value: 2");
    tree.run(&["eval", "1 +", "app"]).exits(2).says("does not parse");
}

#[test]
fn eval_shows_nothing_of_a_sensitive_value() {
    let tree = Tree::new(&[
        ("main.tf", "variable \"key\" {\n  sensitive = true\n}\nlocals {\n  by = { (var.key) = 1 }\n}\n"),
        ("terraform.tfvars", "key = \"hunter2\"\n"),
    ]);
    for expression in ["var.key", "local.by", "{ a = 1 }[var.key]", "{ for k in [var.key, var.key] : k => 1 }"] {
        tree.run(&["eval", expression]).says("sensitive").never_says("hunter2");
        tree.run(&["eval", expression, "--format", "json"]).never_says("hunter2");
    }
}

#[test]
fn fixes_that_would_undo_each_other_are_judged_apart() {
    let main = "variable \"hosts\" {}\n\noutput \"ports\" {\n  value = var.hosts[*].port\n}\n\n\
        output \"tried\" {\n  value = try(var.hosts[*].port, \"none\")\n}\n";
    let tree = Tree::new(&[("main.tf", main), ("dev.tfvars", "hosts = [{ prot = 80 }, { prot = 443 }]\n")]);
    let report = tree.json(&["check"]);
    let findings = report["findings"].as_array().unwrap();
    let error = findings.iter().find(|finding| finding["rule"] == "unknown-attribute").unwrap();
    assert_ne!(error["fixes"].as_array().unwrap().len(), 0, "{report}");
}
