//! What each output format holds, and what none may hold.

use serde_json::{Value, json};

use crate::support::{BROKEN, FIXED, Ran, TFMOD, Tree, UNPARSABLE, has};

const FORMATS: [&str; 5] = ["text", "concise", "json", "sarif", "github"];

fn keys(object: &Value) -> String {
    let mut keys: Vec<&str> = object.as_object().unwrap().keys().map(String::as_str).collect();
    keys.sort_unstable();
    keys.join(" ")
}

/// `text` with one range replaced, as a consumer of edits would do it. `range` is line, column, end line, end column.
fn edited(text: &str, range: [&Value; 4], replacement: &Value) -> String {
    let [line, column, end_line, end_column] = range.map(|number| number.as_u64().unwrap() as usize - 1);
    let offset = |line: usize, column: usize| {
        let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
        start + text[start..].chars().take(column).map(char::len_utf8).sum::<usize>()
    };
    [&text[..offset(line, column)], replacement.as_str().unwrap(), &text[offset(end_line, end_column)..]].concat()
}

#[test]
fn json_keys_stay_as_documented() {
    let tree = Tree::new(&[("a/main.tf", BROKEN), ("b/main.tf", UNPARSABLE)]);
    let report = tree.json(&["check"]);
    let (finding, fix) = (&report["findings"][0], &report["findings"][0]["fixes"][0]);
    assert_eq!(keys(&report), "checked_files errors findings unchecked version");
    assert_eq!(
        keys(finding),
        "column end_column end_line environments fixes label line message notes path related rule severity"
    );
    assert_eq!(keys(fix), "edits risk safety title");
    assert_eq!(
        [&report["version"], &finding["severity"], &fix["safety"]],
        [&json!(1), &json!("error"), &json!("safe")]
    );
    let edit = &fix["edits"][0];
    assert_eq!(
        edited(BROKEN, ["line", "column", "end_line", "end_column"].map(|key| &edit[key]), &edit["replacement"]),
        FIXED
    );

    for is_dry in [true, false] {
        let report = tree.json(if is_dry { &["fix", "--dry-run"] } else { &["fix"] });
        assert_eq!(
            keys(&report),
            "applied changed_files checked_files dry_run errors findings skipped unchecked version"
        );
        assert_eq!(keys(&report["applied"][0]), "column end_column end_line fix line message path rule severity");
        assert_eq!(report["skipped"][0]["reason"], "no-fix");
        assert_eq!((&report["dry_run"], &report["changed_files"]), (&json!(is_dry), &json!(["a/main.tf"])));
    }
}

#[test]
fn sarif_has_what_the_schema_requires_and_a_fix_that_applies() {
    let source = BROKEN.replace("\"a\"", "\"größe\"");
    let tree = Tree::new(&[("my app/main.tf", &source), ("z/main.tf", UNPARSABLE)]);
    let log = tree.run(&["check", "--format", "sarif"]).exits(1).json();
    let run = &log["runs"][0];
    assert_eq!([&log["version"], &run["tool"]["driver"]["name"]], ["2.1.0", "tfmod"]);
    assert_eq!(run["invocations"][0]["executionSuccessful"], true);
    assert_eq!(run["results"].as_array().unwrap().len(), 2);
    for result in run["results"].as_array().unwrap() {
        assert_eq!(
            run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize]["id"],
            result["ruleId"]
        );
        assert!(result["message"]["text"].is_string() && result["level"] == "error");
        assert_eq!(result["locations"][0]["physicalLocation"]["region"]["startLine"], 2);
    }
    let change = &run["results"][0]["fixes"][0]["artifactChanges"][0];
    assert_eq!(change["artifactLocation"]["uri"], "my%20app/main.tf");
    let replacement = &change["replacements"][0];
    let region = ["startLine", "startColumn", "endLine", "endColumn"].map(|key| &replacement["deletedRegion"][key]);
    assert_eq!(edited(&source, region, &replacement["insertedContent"]["text"]), FIXED.replace("\"a\"", "\"größe\""));
}

#[test]
fn sarif_doubles_the_braces_that_would_be_placeholders() {
    let rule = "rule \"own\" {\n  message = \"use {0} or {}\"\n  match   = upper(X)\n}\n";
    let tree = Tree::new(&[("own.hcl", rule), ("main.tf", "output \"a\" {\n  value = upper(\"a\")\n}\n")]);
    let log = tree.run(&["check", "--rules", "own.hcl", "--format", "sarif"]).exits(1).json();
    assert_eq!(log["runs"][0]["results"][0]["message"]["text"], "use {{0}} or {{}}");
}

#[test]
fn a_diff_of_files_outside_the_working_directory_starts_from_above_them() {
    let tree = Tree::new(&[("stacks/app/main.tf", BROKEN), ("stacks/other/README", "")]);
    let diff = || {
        let mut command = tree.command(TFMOD);
        Ran::of(command.current_dir(tree.path("stacks/other")).args(["fix", "../app", "--dry-run"]))
    };
    diff().exits(1).says("--- a/app/main.tf").says("stacks, so run `git apply` there");
    if has("git") {
        Ran::of(tree.command("git").arg("init")).exits(0);
        tree.git_apply(&diff().bytes);
        assert_eq!(tree.read("stacks/app/main.tf"), FIXED);
    }
}

#[test]
fn concise_and_github_give_one_line_for_each_finding() {
    let tree = Tree::new(&[("a,b%/main.tf", UNPARSABLE)]);
    let starts = [
        ("concise", "a,b%/main.tf:2:7: error[syntax-error]: "),
        ("github", "::error file=a%2Cb%25/main.tf,line=2,endLine=2,col=7,endColumn=7,title=tfmod syntax-error::"),
    ];
    for (format, start) in starts {
        let stdout = tree.run(&["check", "--format", format]).exits(1).stdout;
        assert!(stdout.starts_with(start) && stdout.lines().count() == 1, "{stdout}");
    }
}

#[test]
fn text_shows_the_value_the_declaration_and_the_environment() {
    let tree =
        Tree::new(&[("main.tf", "variable \"size\" {\n  type = number\n}\n"), ("prod.tfvars", "size = \"large\"\n")]);
    tree.run(&["check"]).says("1 | size = \"large\"").says("main.tf:").says("in the environment prod.tfvars");
}

#[test]
fn no_format_shows_a_sensitive_value() {
    let variable = |ty: &str| format!("variable \"key\" {{\n  type      = {ty}\n  sensitive = true\n}}\n");
    let cases = [
        (variable("number"), "key = \"hunter2\"\n"),
        (variable("list(string)"), "key = \"hunter2\"\n"),
        (variable("map(number)"), "key = { hunter2 = \"hunter2\" }\n"),
        (variable("string"), "key = \"hunter2\" oops\n"),
        (variable("string"), "key = hunter2\n"),
        (variable("string") + "output \"o\" {\n  value = { a = 1 }[var.key]\n}\n", "key = \"hunter2\"\n"),
        (
            variable("list(string)") + "locals {\n  a = { for k in var.key : k => 1 }\n}\n",
            "key = [\"hunter2\", \"hunter2\"]\n",
        ),
    ];
    for (configuration, values) in cases {
        for format in FORMATS {
            let tree = Tree::new(&[("main.tf", &configuration), ("terraform.tfvars", values)]);
            tree.run(&["check", "--format", format]).exits(1).never_says("hunter2");
            tree.run(&["fix", "--unsafe", "--format", format]).never_says("hunter2");
        }
    }
}

#[test]
fn text_from_files_commands_neither_a_terminal_nor_a_runner() {
    let key = r#""\u001b[2J\u009b\n::error::forged ##[error]forged \u202e""#;
    let tree = Tree::new(&[("main.tf", &format!("locals {{\n  a = {{ b = 1 }}[{key}] # \u{1b}[2J ##[error]\n}}\n"))]);
    for format in FORMATS {
        let ran = tree.run(&["check", "--format", format, "--color", "always"]).exits(1);
        assert!(!ran.stdout.lines().any(|line| line.trim_start().starts_with("::error::")), "{}", ran.stdout);
        ran.never_says("\u{1b}[2J").never_says("\u{9b}").never_says("\u{202e}").never_says("##[");
    }
}

#[test]
fn what_is_given_to_the_function_sensitive_is_not_shown() {
    let text = "locals {\n  pin  = { code = \"hunter2\" }\n  a    = sensitive(local.pin).cod\n  b    = [sensitive(\"hunter3\")].name\n}\n";
    let tree = Tree::new(&[("main.tf", text)]);
    for format in ["text", "json", "sarif"] {
        tree.run(&["check", "--format", format]).exits(1).never_says("hunter");
    }
}
