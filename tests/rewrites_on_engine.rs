//! Rewrites of generated expressions keep their value and type on the real engine.
//!
//! The inputs reach the engine through the environment. tfmod cannot see them, so its guard cannot cover for a rule.

use serde_json::Value;

use crate::support::{Ran, Tree, has};

const EXPRESSIONS: usize = 250;
const DEPTH: usize = 4;

const MODULE: &str = r#"
variable "n" { type = number }
variable "key" { type = string }
variable "flag" { type = bool }
variable "sizes" { type = map(map(number)) }
variable "rows" { type = list(object({ id = number, ids = list(number) })) }
variable "loose" {}

resource "terraform_data" "one" { input = var.sizes.a }
resource "terraform_data" "two" {
  count = 2
  input = count.index + var.n
}
resource "terraform_data" "keyed" {
  for_each = var.sizes.b
  input    = each.value
}
resource "terraform_data" "spare" {
  count = var.flag ? 1 : 0
  input = var.key
}
"#;

const INPUTS: [[(&str, &str); 4]; 2] = [
    [("n", "3"), ("key", "a"), ("flag", "true"), ("loose", "text")],
    [("n", "-7"), ("key", "b"), ("flag", "false"), ("loose", "0")],
];
const SIZES: &str = "{ a = { a = 1, b = 2 }, b = { a = 3, b = 5 } }";
const ROWS: &str = "[{ id = 2, ids = [7, 11] }, { id = 13, ids = [17, 19] }]";

/// The forms of each type, simplest first. `<N>`, `<B>`, `<K>`, `<S>`, `<L>` and `<M>` are parts of that type.
/// Operands go in without parentheses where that leaves the types intact, to meet every precedence.
fn forms(kind: char) -> &'static [&'static str] {
    match kind {
        'N' => &[
            "var.n",
            "2",
            "\"${<N>}\"",
            "\"${<B> ? <N> : <N>}\"",
            "\"${\n<B>\n? <N> # why\n: <N>\n}\"",
            "\"${var.n}\"-1",
            "<N> - <N>",
            "<N> * <N>",
            "-\"${<N>}\"",
            "(<N>)",
            "sum([<N>, <N>])",
            "min(<N>)",
            "min(<B> ? <N> : <N>)",
            "lookup(<M>, <K>)",
            "lookup(<B> ? <M> : <M>, <K>)",
            "lookup(\n<M>, # which\n<K>,\n)",
            "try(lookup(<M>, \"absent\"), <N>)",
            "lookup(terraform_data.two[1], \"input\")",
            "terraform_data.two.*.input[1]",
            "terraform_data.two.0.input",
            "lookup(lookup(terraform_data.keyed, \"a\"), \"input\")",
            "lookup(terraform_data.keyed, \"b\")[\"input\"]",
            "var.rows.*.id[1]",
            "var.rows.*.ids[1].0",
            "var.rows.1.ids.0",
            "\"${<L>}\"[1]",
            "element(<L>, 3)",
        ],
        'B' => &[
            "var.flag",
            "true",
            "\"${<B>}\"",
            "!\"${<B>}\"",
            "<N> > <N>",
            "<B> && <B>",
            "<B> || <B>",
            "can(lookup(<M>, <S>))",
        ],
        'K' => &["var.key", "\"b\"", "\"${<K>}\"", "\"${<B> ? <K> : <K>}\""],
        'S' => &[
            "var.loose",
            "\"$${text}\"",
            "\"${<S>}\"",
            "\"${<K>}${<N>}\"",
            "\"%{if <B>}${<S>}%{endif}\"",
            "trimspace(<<-EOT\n  ${<N>}\nEOT\n)",
            "element(concat(terraform_data.spare.*.input, [\"none\"]), 0)",
        ],
        'L' => &[
            "var.rows.*.id",
            "var.rows.*.ids.0",
            "var.rows.*.ids[0]",
            "\"${<L>}\"",
            "[<N>, <N>]",
            "[for n in <L> : \"${n}\" * <N>]",
        ],
        _ => &[
            "var.sizes.a",
            "lookup(terraform_data.one, \"input\")",
            "\"${<M>}\"",
            "lookup(var.sizes, <K>)",
            "{ a = <N>, b = <N> }",
            "merge(<M>, { \"${<K>}\" = <N> })",
        ],
    }
}

fn generate(random: &mut fastrand::Rng, kind: char, depth: usize) -> String {
    let forms = forms(kind);
    let mut rest = forms[random.usize(..if depth == 0 { 2 } else { forms.len() })];
    let mut code = String::new();
    while let Some(at) = rest.as_bytes().windows(3).position(|part| matches!(part, [b'<', b'A'..=b'Z', b'>'])) {
        code += &rest[..at];
        code += &generate(random, char::from(rest.as_bytes()[at + 1]), depth - 1);
        rest = &rest[at + 3..];
    }
    code + rest
}

/// Each output's value and type, for each set of inputs.
fn outputs(tree: &Tree, engine: &str) -> Vec<Value> {
    let planned = |inputs: &[(&str, &str); 4]| {
        let variables = inputs.iter().chain(&[("sizes", SIZES), ("rows", ROWS)]);
        let run = |args: &[&str]| {
            let environment = variables.clone().map(|(name, value)| (format!("TF_VAR_{name}"), value));
            let settings = [("CHECKPOINT_DISABLE", "1"), ("TF_CLI_CONFIG_FILE", "/dev/null")];
            Ran::of(tree.command(engine).envs(settings).envs(environment).args(args)).exits(0)
        };
        run(&["plan", "-no-color", "-input=false", "-out=plan"]);
        run(&["show", "-json", "plan"]).json()["planned_values"]["outputs"].take()
    };
    INPUTS.iter().map(planned).collect()
}

fn rewrites_keep_values(engine: &str, seed: u64) {
    if !has(engine) {
        return;
    }
    let mut random = fastrand::Rng::with_seed(seed);
    let kinds = "NNNBSLM".chars().cycle().take(EXPRESSIONS);
    let expressions: Vec<String> = kinds.map(|kind| generate(&mut random, kind, DEPTH)).collect();
    let output = |(at, code)| format!("output \"o{at}\" {{\n  value = {code}\n}}\n");
    let code: String = expressions.iter().enumerate().map(output).collect();
    let tree = Tree::new(&[("module.tf", MODULE), ("main.tf", &code)]);
    let before = outputs(&tree, engine);

    let report = tree.json(&["fix", "--select", "modernize"]);
    assert!(report["applied"].as_array().unwrap().len() > EXPRESSIONS, "{}", report["errors"]);
    let is_unsafe = |skipped: &Value| skipped["reason"] == "unsafe";
    assert!(report["skipped"].as_array().unwrap().iter().all(is_unsafe), "{}", report["skipped"]);
    tree.run(&["rewrite", "sum([A, B])", "A + B"]).exits(0);
    tree.run(&["rewrite", "min(X)", "X"]).exits(0);
    let rewritten = tree.read("main.tf");
    assert_eq!(rewritten.matches(" # ").count() + rewritten.matches("\n# ").count(), code.matches(" # ").count());

    for (before, after) in before.iter().zip(outputs(&tree, engine)) {
        for (at, expression) in expressions.iter().enumerate() {
            let name = format!("o{at}");
            assert!(!before[&name]["value"].is_null(), "{expression}");
            assert_eq!(before[&name], after[&name], "{expression}");
        }
    }
}

#[test]
fn on_terraform() {
    rewrites_keep_values("terraform", 1);
}

#[test]
fn on_opentofu() {
    rewrites_keep_values("tofu", 2);
}
