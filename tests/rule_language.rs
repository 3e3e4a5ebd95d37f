//! Rule files, `tfmod test` and `tfmod rewrite`.

use crate::support::{Ran, Tree};

const MANUAL: &str = include_str!("../docs/writing-rules.md");
const UPPER: &str = "rule \"no-upper\" {\n  message = \"Shouting\"\n  match = upper(X)\n  replace = lower(X)\n}\n";

fn output(code: &str) -> String {
    format!("output \"o\" {{\n  value = {code}\n}}\n")
}

#[test]
fn the_manual_runs() {
    run_page(MANUAL);
}

#[test]
fn the_page_on_block_rules_runs() {
    run_page(include_str!("../docs/block-rules.md"));
}

/// Writes each `hcl` block to the file that it names, and runs each `console` block.
fn run_page(page: &str) {
    let tree = Tree::new(&[]);
    let mut commands = 0;
    for block in page.split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        if language == "hcl" {
            tree.write(text.lines().next().unwrap().strip_prefix("# ").unwrap(), text);
            continue;
        }
        for step in format!("\n{text}").split("\n$ ").skip(1) {
            let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
            let quoted = command.split('\'').enumerate();
            let words: Vec<&str> = quoted
                .flat_map(|(at, part)| if at % 2 == 1 { vec![part] } else { part.split_whitespace().collect() })
                .collect();
            let printed = match &words[..] {
                ["cat", path] => tree.read(path),
                ["tfmod", args @ ..] => {
                    let ran = tree.run(args);
                    ran.stdout + &ran.stderr
                }
                _ => panic!("cannot run `{command}`"),
            };
            let lines = |text: &str| text.trim_end().lines().map(|line| line.trim_end().to_owned()).collect::<Vec<_>>();
            assert_eq!(lines(&printed), lines(shown), "$ {command}");
            commands += 1;
        }
    }
    assert!(commands > 0);
}

#[test]
fn the_modernize_pack_passes_its_examples() {
    let pack = concat!(env!("CARGO_MANIFEST_DIR"), "/rules/modernize.hcl");
    Tree::new(&[]).run(&["test", pack]).exits(0).says("interpolation-only").never_says("untested");
}

#[test]
fn patterns_match_structure_and_replacements_fit_their_place() {
    let cases = [
        ("pow(X, 2)", "X * X", "72 / pow(1 + 2, 2)", "72 / ((1 + 2) * (1 + 2))"),
        ("X * 2", "abs(X)", "(1 + 2) * 2", "abs(1 + 2)"),
        ("-X", "(0 - X)", "[-(1), 2 - -3]", "[0 - 1, 2 - (0 - 3)]"),
        ("abs(X)", "X", "[for n in [1] : abs(n)-1]", "[for n in [1] : (n)-1]"),
        ("\"${X}\"", "X", "[for n in [1] : n if\"${n > 0}\"]", "[for n in [1] : n if(n > 0)]"),
        ("tolist(X)", "X", "tolist([{ a = [1] }][*].a)[0]", "([{ a = [1] }][*].a)[0]"),
        ("min(X, X)", "X", "[min(1 + 1, 1+1), min(1, 2)]", "[1 + 1, min(1, 2)]"),
        ("abs(abs(X))", "abs(X)", "abs(abs(abs(\"${abs(1)}\")))", "abs(1)"),
        ("min(A, R...)", "max(R, A)", "[min(1), min(1, 2, 3)]", "[max(1), max(2, 3, 1)]"),
        ("min(A, R...)", "max(A, R...)", "[min(1), min(1, [2]...)]", "[max(1), max(1, [2]...)]"),
        ("min(R...)", "sum([R])", "[min(1, 2), min([1]...)]", "[sum([1, 2]), min([1]...)]"),
        ("min(A, _)", "A", "[min(1, 2), min(1, [2]...)]", "[1, min(1, [2]...)]"),
        ("{ a = A, b = B }", "[A, B]", "{ \"b\" = 2, a = 1 }", "[1, 2]"),
        (
            "{ K = V }",
            "zipmap([K], [V])",
            "[{ a = 1 }, { (path.root) = 2 }]",
            "[zipmap([\"a\"], [1]), zipmap([path.root], [2])]",
        ),
        ("zipmap([K], [V])", "{ K = V }", "zipmap([path.root], [1])", "{ (path.root) = 1 }"),
        ("X._ID", "X.id", "[{ ID = 1, id = 1 }.ID, { b = 1 }.b]", "[{ ID = 1, id = 1 }.id, { b = 1 }.b]"),
        ("X.A", "X[A]", "[{ a = 1 }.a, path.root]", "[{ a = 1 }[\"a\"], path.root]"),
        ("\"a\"", "\"b\"", "{ a = \"a\", c = \"a a\" }", "{ a = \"b\", c = \"a a\" }"),
        ("X[0]", "one(X)", "[[[1]][*][0], [1].0]", "[[[1]][*][0], one([1])]"),
        ("upper(X)", "X", "\"%{if upper(\"a\") != \"\"}upper(1)%{endif}\"", "\"%{if \"a\" != \"\"}upper(1)%{endif}\""),
        ("upper(X)", "lower(X)", "upper(<<E\na\nE\n  )", "lower(<<E\na\nE\n  )"),
        // The variable would be left without its loop, and `path` would be the loop's.
        ("[for V in L : E]", "[E]", "[[for v in [1] : v], [for v in [1] : 2]]", "[[for v in [1] : v], [2]]"),
        ("uuid()", "path.root", "[for path in [{ root = 1 }] : uuid()]", "[for path in [{ root = 1 }] : uuid()]"),
    ];
    for (pattern, replacement, before, after) in cases {
        let tree = Tree::new(&[("main.tf", &output(before))]);
        let ran = tree.run(&["rewrite", pattern, replacement]);
        assert_eq!(tree.read("main.tf"), output(after), "{pattern}\n{}{}", ran.stdout, ran.stderr);
    }
}

#[test]
fn types_and_addresses_are_matched_only_on_request() {
    let code = "variable \"v\" {\n  type = set(string)\n}\n\nresource \"terraform_data\" \"a\" {}\n\
        resource \"terraform_data\" \"b\" {}\n\noutput \"o\" {\n  value      = 1\n  depends_on = [terraform_data.a]\n}\n";
    let tree = Tree::new(&[("main.tf", code)]);
    tree.run(&["rewrite", "set(X)", "list(X)"]).exits(0);
    tree.run(&["rewrite", "terraform_data.a", "terraform_data.b", "--where", "!in_argument(\"value\")"]).exits(0);
    assert_eq!(tree.read("main.tf"), code);
    tree.run(&["rewrite", "set(X)", "list(X)", "--where", "in_argument(\"type\")"]).exits(0);
    assert_eq!(tree.read("main.tf"), code.replace("set(", "list("));
}

/// Whether `condition` lets `length(var.v)` be rewritten.
fn holds(declaration: &str, var_files: &[&str], condition: &str) -> bool {
    let tree = Tree::new(&[("main.tf", &format!("{declaration}\n{}", output("length(var.v)")))]);
    var_files.iter().enumerate().for_each(|(at, value)| tree.write(&format!("{at}.tfvars"), format!("v = {value}\n")));
    tree.run(&["rewrite", "length(X)", "0", "--where", condition]).exits(0);
    tree.read("main.tf").contains("value = 0")
}

#[test]
fn unknown_satisfies_no_condition() {
    let untyped = "variable \"v\" {}";
    for condition in ["is_list(X)", "is_null(X)", "is_known(X)", "length(X) > 0", "can(X[0])"] {
        assert!(!holds(untyped, &[], condition), "{condition}");
        assert!(!holds(untyped, &[], &format!("!({condition})")), "not {condition}");
        assert!(holds(untyped, &[], &format!("!surely({condition})")), "not surely {condition}");
    }
}

#[test]
fn conditions_believe_types_then_values_that_agree() {
    let untyped = "variable \"v\" {}";
    assert!(holds("variable \"v\" { type = set(string) }", &[], "is_set(X) && !is_list(X)"));
    assert!(holds(untyped, &["[1]", "[1, 2]"], "is_list(X) && length(X) > 0 && !is_null(X)"));
    assert!(!holds(untyped, &["[1]", "{ a = 1 }"], "is_list(X)"));
    assert!(!holds(untyped, &["[1]", "{ a = 1 }"], "!is_list(X)"));
    assert!(holds("variable \"v\" { default = [1] }", &[], "is_list(X)"));
    assert!(!holds("variable \"v\" { default = [1] }\nvariable \"unseen\" {}", &[], "is_list(X)"));
}

#[test]
fn a_safe_rule_is_unsafe_where_only_known_inputs_meet_its_condition() {
    let rule =
        "rule \"r\" {\nmessage = \"m\"\nsafety = \"safe\"\nmatch = toset(X)\nwhere = is_set(X)\nreplace = X\n}\n";
    let safety = |declaration: &str| {
        let code = format!("variable \"v\" {{ {declaration} }}\n{}", output("toset(local.v)"));
        let locals = "locals {\n  v = var.flag ? toset([1]) : var.v\n}\nvariable \"flag\" { default = true }\n";
        let tree =
            Tree::new(&[("main.tf", &code), ("locals.tf", locals), ("terraform.tfvars", "v = []\n"), ("r.hcl", rule)]);
        tree.json(&["check", "--rules", "r.hcl", "--select", "r"])["findings"][0]["fixes"][0]["safety"].clone()
    };
    assert_eq!(safety("type = set(number)"), "safe");
    assert_eq!(safety("type = any"), "unsafe");
}

#[test]
fn requirements_follow_the_module_and_then_its_callers() {
    let rule = "rule \"r\" {\nmessage = \"m\"\nsafety = \"safe\"\nmatch = abs(1)\nreplace = 1\n\
        requires { providers = { aws = \">= 6\" } }\n}\n";
    let safety = |version: &str| {
        let root = format!(
            "terraform {{\nrequired_providers {{\ncloud = {{ source = \"hashicorp/aws\", version = \"{version}\" }}\n}}\n}}\n\
            module \"m\" {{ source = \"./m\" }}\n"
        );
        let tree = Tree::new(&[("main.tf", &root), ("m/main.tf", &output("abs(1)")), ("r.hcl", rule)]);
        tree.json(&["check", "--rules", "r.hcl", "--select", "r"])["findings"][0]["fixes"][0]["safety"].clone()
    };
    assert_eq!(safety("~> 6.2"), "safe");
    assert_eq!(safety(">= 5"), "unsafe");
    assert!(safety("~> 5.0").is_null());
}

#[test]
fn a_rewrite_makes_one_pass() {
    for (pattern, replacement, before, after) in [
        ("upper(X)", "upper(trimspace(X))", "upper(\"a\")", "upper(trimspace(\"a\"))"),
        ("upper(X)", "lower(upper(X))", "upper(upper(\"a\"))", "lower(upper(lower(upper(\"a\"))))"),
        ("A + B", "B + A", "[1 + 2 + 3, 4 + 5]", "[3 + (2 + 1), 5 + 4]"),
        ("abs(X)", "max(abs(X), abs(X))", "abs(1)", "max(abs(1), abs(1))"),
        ("abs(ceil(X))", "ceil(abs(X))", "abs(abs(ceil(1)))", "abs(ceil(abs(1)))"),
    ] {
        let tree = Tree::new(&[("main.tf", &output(before))]);
        tree.run(&["rewrite", pattern, replacement]).exits(0);
        assert_eq!(tree.read("main.tf"), output(after));
    }
}

fn fix_with_cases(cases: &[(&str, &str)], code: &str) -> (Ran, String) {
    let case =
        |(pattern, replacement): &(&str, &str)| format!("case {{\nmatch = {pattern}\nreplace = {replacement}\n}}\n");
    let rule = format!("rule \"r\" {{\nmessage = \"m\"\n{}}}\n", cases.iter().map(case).collect::<String>());
    let tree = Tree::new(&[("main.tf", &output(code)), ("r.hcl", &rule)]);
    (tree.run(&["fix", "--unsafe", "--rules", "r.hcl", "--select", "r"]), tree.read("main.tf"))
}

#[test]
fn a_rule_does_not_match_what_it_wrote() {
    let (ran, after) = fix_with_cases(&[("abs(X)", "try(abs(X), 0)")], "[abs(abs(1)), try(abs(2), 0)]");
    ran.exits(0);
    assert_eq!(after, output("[try(abs(try(abs(1), 0)), 0), try(abs(2), 0)]"));
}

#[test]
fn a_rule_that_never_settles_is_named_and_writes_nothing() {
    let doubling = [("abs(X)", "max(ceil(X), ceil(X))"), ("ceil(X)", "min(abs(X), abs(X))")];
    for cases in [&[("A + B", "B + A")][..], &doubling] {
        let (ran, after) = fix_with_cases(cases, "[abs(1), 1 + 2]");
        ran.exits(2).says("`r` never settles");
        assert_eq!(after, output("[abs(1), 1 + 2]"));
    }
}

#[test]
fn a_rewrite_that_would_break_working_code_is_reported() {
    let code = output("upper(\"a\")");
    let tree = Tree::new(&[("main.tf", &code)]);
    tree.run(&["rewrite", "upper(X)", "keys(X)"]).exits(1).says("main.tf:2");
    assert_eq!(tree.read("main.tf"), code);
}

fn test_rule(body: &str) -> Ran {
    Tree::new(&[("r.hcl", &format!("rule \"r\" {{\nmessage = \"m\"\n{body}\n}}\n"))]).run(&["test", "r.hcl"])
}

#[test]
fn a_faulty_rule_gets_a_located_error() {
    let cases = [
        ("", "r.hcl:1:1: this `rule` block needs `match`"),
        ("match = f(X", "r.hcl:"),
        ("match = X\nreplce = X", "r.hcl:4:1: unknown argument `replce`; did you mean `replace`?"),
        ("match = f(X)\nwhere = is_set(Y)", "r.hcl:4:16: the pattern has no hole `Y`"),
        ("match = f(X)\nwhere = is_sett(X)", "r.hcl:4:9: unknown function `is_sett`; did you mean `is_set`?"),
        ("match = f(X)\nwhere = is_set(X) == true", "r.hcl:4:9: `is_set` combines only with"),
        ("match = f(X)\nwhere = \"is_set(X)\"", "r.hcl:4:9: expected a condition"),
        ("match = f(X)\nwhere = X == var.y", "r.hcl:4:14: `var` is not a hole"),
        ("match = f(X)\nwhere = is_literal(X[0])", "r.hcl:4:20: `is_literal` takes one of the pattern's holes"),
        ("match = f(R...)\nreplace = R + 1", "r.hcl:4:11: `R` stands for the rest of a call's arguments"),
        ("match = f(_)\nreplace = _", "r.hcl:4:11: `_` keeps nothing"),
        ("match = A.A", "r.hcl:3:11: `A` stands for an expression elsewhere"),
        ("match = X\nsafety = \"sure\"", "r.hcl:4:10: unknown safety `sure`"),
        ("match = X\nrequires { terraform = \"new\" }", "r.hcl:4:24: expected a version constraint"),
        ("match = X\ncase { match = Y }", "r.hcl:3:1: in a rule with `case` blocks"),
        ("match = X\nresource \"a\" {}", "r.hcl:3:1: `match` belongs to expression rules"),
        ("match = X\ntest {\nbefore = <<E\na = = 1\nE\n}", "r.hcl:5:10: line 1 of this example does not parse"),
    ];
    for (body, error) in cases {
        test_rule(body).exits(2).says(error);
    }
    Tree::new(&[]).run(&["rewrite", "f(X)", "g(Y)"]).exits(2).says("REPLACEMENT:1:3: the pattern has no hole `Y`");
}

#[test]
fn a_failing_example_says_how() {
    let cases = [
        ("before = abs(1)\nafter = 2", "expected:"),
        ("before = min(1)\nafter = 1", "r.hcl:5: the rule does not match"),
        ("before = abs(1)", "the result differs"),
        ("before = abs(1)\nafter = 1\nfindings = 2", "has 1 finding(s)"),
        ("before = abs(1)\nafter = 1\nsafety = \"safe\"", "the fix is unsafe"),
    ];
    for (test, cause) in cases {
        test_rule(&format!("match = abs(X)\nreplace = X\ntest {{\n{test}\n}}")).exits(1).says(cause).says("1 failed");
    }
    test_rule("match = abs(X)").exits(0).says("untested");
}

#[test]
fn configured_rules_apply_under_their_file() {
    let code = output("upper(\"a\")");
    let files = [
        ("a/main.tf", &*code),
        ("b/main.tf", &code),
        ("a/.tfmod.hcl", "rules = [\"../lint\"]\n"),
        ("lint/sub/r.hcl", UPPER),
    ];
    let tree = Tree::new(&files);
    assert_eq!(tree.places(&[]), ["a/main.tf:2"]);
    assert_eq!(tree.places(&["--select", "no-upper"]), ["a/main.tf:2"]);
    assert_eq!(tree.places(&["--rules", "lint"]), ["a/main.tf:2", "b/main.tf:2"]);
    assert!(tree.places(&["--ignore", "no-upper"]).is_empty());
    tree.run(&["explain", "no-upper", "--rules", "lint"]).exits(0).says("Shouting");

    tree.write("lint/twin.hcl", UPPER);
    tree.run(&["check"]).exits(2).says("lint/twin.hcl:1:6: there is already a rule named `no-upper`");
    tree.run(&["check", "--rules", "nowhere"]).exits(2).says("nowhere: cannot read");
}
