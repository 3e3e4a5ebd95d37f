//! The language server, by its protocol.

use serde_json::{Value, json};
use url::Url;

use crate::editor::Editor;
use crate::support::{BROKEN, FIXED, Tree, renamed};

const NONE: [&str; 0] = [];

const ROOT: &str = r#"variable "zones" {
  type = list(string)
}

module "site" {
  source = "./site"
  zone   = var.zones[1]
}

output "name" {
  value = module.site.name
}
"#;

const SITE: &str = r#"variable "zone" {
  type = string
}

resource "terraform_data" "host" {
  input = var.zone
}

output "name" {
  value = upper(var.zone)
}
"#;

fn two_modules() -> Tree {
    Tree::new(&[
        ("main.tf", ROOT),
        ("site/main.tf", SITE),
        ("dev.tfvars", "zones = [\"a\", \"b\"]\n"),
        ("prod.tfvars", "zones = [\"c\", \"d\"]\n"),
    ])
}

fn editing(tree: &Tree, paths: &[&str]) -> Editor {
    let mut editor = Editor::start(tree);
    paths.iter().for_each(|path| editor.open(path));
    editor
}

fn titled<'a>(actions: &'a [Value], part: &str) -> &'a Value {
    let found = actions.iter().find(|action| action["title"].as_str().unwrap().contains(part));
    found.unwrap_or_else(|| panic!("no {part:?} in {actions:#?}"))
}

/// What `tfmod check` finds in a tree, in the form of [`Editor::findings`].
fn checked(tree: &Tree) -> Vec<String> {
    let describe =
        |one: &Value| format!("{}:{} {}", one["path"].as_str().unwrap(), one["line"], one["rule"].as_str().unwrap());
    tree.json(&["check"])["findings"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn diagnostics_follow_the_buffer_and_the_disk_stays_as_it_is() {
    let tree = Tree::new(&[("main.tf", FIXED)]);
    let before = tree.contents();
    let mut editor = editing(&tree, &["main.tf"]);
    assert_eq!(editor.findings(), NONE);
    editor.replace("main.tf", FIXED, BROKEN);
    assert_eq!(editor.findings(), ["main.tf:2 invalid-for-each"]);
    let actions = editor.actions("main.tf", "for_each", None);
    assert_eq!((&actions[0]["kind"], &actions[0]["isPreferred"]), (&json!("quickfix"), &json!(true)));
    editor.apply(&actions[0]["edit"]);
    assert_eq!((editor.text("main.tf").as_str(), editor.findings().len()), (FIXED, 0));
    editor.replace("main.tf", FIXED, BROKEN);
    editor.close("main.tf");
    assert_eq!((editor.findings().len(), tree.contents()), (0, before));
}

#[test]
fn an_edit_shows_in_the_files_that_it_affects() {
    let tree = two_modules();
    let mut editor = editing(&tree, &["prod.tfvars"]);
    editor.replace("prod.tfvars", ", \"d\"", "");
    assert_eq!(editor.findings(), ["main.tf:7 index-out-of-range"]);
    let diagnostic = &editor.diagnostics("main.tf")[0];
    assert!(diagnostic["message"].as_str().unwrap().contains("in the environment prod.tfvars"), "{diagnostic}");
    let value = json!({ "uri": editor.uri("prod.tfvars"), "range": editor.range("prod.tfvars", "[\"c\"]") });
    assert!(
        diagnostic["relatedInformation"].as_array().unwrap().iter().any(|one| one["location"] == value),
        "{diagnostic}"
    );

    // Closing without saving takes the edit back.
    editor.open("site/main.tf");
    editor.close("prod.tfvars");
    editor.replace("site/main.tf", "output \"name\"", "output \"names\"");
    assert_eq!(editor.findings(), ["main.tf:11 unknown-attribute"]);
}

#[test]
fn after_any_edits_the_diagnostics_are_those_of_check() {
    let swaps = [
        ("main.tf", "zones[1]", "zones.2"),
        ("main.tf", "list(string)", "map(string)"),
        ("main.tf", "\"./site\"", "\"./other\""),
        ("main.tf", "variable \"zones\" {", "variable \"zones\" {\n  default = [1]"),
        ("site/main.tf", "type = string", "type = list(any)"),
        ("site/main.tf", "input = var.zone", "for_each = [var.zone]"),
        ("dev.tfvars", "zones =", "areas ="),
        ("prod.tfvars", "[\"c\", \"d\"]", "[\"e\"]"),
    ];
    let (tree, mirror) = (two_modules(), two_modules());
    [&tree, &mirror].iter().for_each(|tree| tree.write("other/main.tf", "variable \"zone\" {\n  type = bool\n}\n"));
    let mut editor = editing(&tree, &["main.tf", "site/main.tf", "other/main.tf", "dev.tfvars", "prod.tfvars"]);
    let (mut random, mut distinct) = (fastrand::Rng::with_seed(17), std::collections::BTreeSet::new());
    for _ in 0..40 {
        let (path, a, b) = swaps[random.usize(..swaps.len())];
        let (old, new) = if editor.text(path).contains(b) { (b, a) } else { (a, b) };
        editor.replace(path, old, new);
        mirror.write(path, editor.text(path));
        assert_eq!(editor.findings(), checked(&mirror), "after {new:?}");
        distinct.insert(editor.findings());
    }
    assert!(distinct.len() > 10);
}

#[test]
fn while_a_file_does_not_parse_the_others_keep_their_findings_and_gain_no_false_ones() {
    let tree = Tree::new(&[
        ("main.tf", "locals {\n  second = var.zones[1]\n}\n"),
        ("variables.tf", "variable \"zones\" {\n  default = [\"a\"]\n}\n"),
    ]);
    let mut editor = editing(&tree, &["main.tf", "variables.tf"]);
    assert_eq!(editor.findings(), ["main.tf:2 index-out-of-range"]);

    editor.replace("variables.tf", "variable", "variable \"zone\" {\n  default = =\n}\nvariable");
    assert_eq!(editor.findings(), ["main.tf:2 index-out-of-range", "variables.tf:2 syntax-error"]);
    let related = &editor.diagnostics("main.tf")[0]["relatedInformation"][0]["location"];
    assert_eq!(related["range"], editor.range("variables.tf", "[\"a\"]"));

    // The last text that parsed lacks `var.zone`. The other mistake does not depend on that file.
    editor.replace("main.tf", "\n}", "\n  one = var.zone\n  two = [1][2]\n}");
    let kept = ["main.tf:2 index-out-of-range", "main.tf:4 index-out-of-range"];
    assert_eq!(editor.findings(), [kept[0], kept[1], "variables.tf:2 syntax-error"]);
    assert!(editor.rename("main.tf", "second", "other").unwrap_err().message.contains("does not parse"));

    editor.replace("variables.tf", "= =", "= 1");
    assert_eq!(editor.findings(), kept);
}

#[test]
fn a_module_whose_caller_does_not_parse_is_not_taken_for_a_root() {
    let tree = Tree::new(&[
        ("main.tf", "module \"site\" {\n  source = \"./site\"\n  zones  = { b = 2 }\n}\n"),
        (
            "site/main.tf",
            "variable \"zones\" {\n  default = { a = 1 }\n}\n\nlocals {\n  second = var.zones[\"b\"]\n}\n",
        ),
    ]);
    let mut editor = editing(&tree, &["main.tf"]);
    editor.replace("main.tf", "b = 2", "b = = 2");
    assert_eq!(editor.findings(), ["main.tf:3 syntax-error"]);
}

#[test]
fn a_file_that_was_never_saved_counts() {
    let tree = two_modules();
    let mut editor = Editor::start(&tree);
    editor.open_with("stage.tfvars", "zones = [\"e\"]\n");
    editor.open_with("new dir/größe.tf", BROKEN);
    assert_eq!(editor.findings(), ["main.tf:7 index-out-of-range", "new dir/größe.tf:2 invalid-for-each"]);
    assert!(!tree.path("new dir").exists());
}

#[test]
fn changes_on_disk_are_taken_in() {
    let tree = two_modules();
    let mut editor = editing(&tree, &["main.tf"]);
    assert_eq!(editor.calls, ["client/registerCapability"]);
    tree.write("stage.tfvars", "zones = [\"e\"]\n");
    editor.notify(
        "workspace/didChangeWatchedFiles",
        json!({ "changes": [{ "uri": editor.uri("stage.tfvars"), "type": 1 }] }),
    );
    editor.await_until(|editor| editor.findings() == ["main.tf:7 index-out-of-range"]);

    let saved = json!({ "textDocument": { "uri": editor.uri("main.tf") } });
    tree.write(".tfmod.hcl", "ignore = [\"index-out-of-range\"]\n");
    editor.notify("textDocument/didSave", saved.clone());
    editor.await_until(|editor| editor.findings().is_empty());

    tree.write(".tfmod.hcl", "ignor = []\n");
    editor.notify("textDocument/didSave", saved);
    editor.await_until(|editor| !editor.messages.is_empty());
    assert!(editor.messages[0].contains(".tfmod.hcl:1:1: unknown key `ignor`"), "{:?}", editor.messages);
}

#[test]
fn notes_show_in_open_files_and_the_baseline_hides_what_it_holds() {
    let old_form = "locals {\n  first = [1].0\n}\n";
    let tree = Tree::new(&[("a.tf", old_form), ("b.tf", &old_form.replace("first", "other")), ("main.tf", BROKEN)]);
    assert_eq!(editing(&tree, &["a.tf"]).findings(), ["a.tf:2 legacy-index", "main.tf:2 invalid-for-each"]);

    tree.write(".tfmod.hcl", "baseline = \"baseline.json\"\n");
    tree.run(&["check", "--write-baseline", "baseline.json"]).exits(0);
    let mut editor = editing(&tree, &["a.tf", "main.tf"]);
    editor.replace("main.tf", BROKEN, &(renamed(BROKEN, "new") + BROKEN));
    assert_eq!(editor.findings(), ["main.tf:2 invalid-for-each"]);
}

#[test]
fn positions_are_right_in_utf16_under_crlf_and_behind_a_byte_order_mark() {
    let dressed = |text: &str| text.replace("for_each", "/* 😀é */ for_each").replace('\n', "\r\n");
    let tree = Tree::new(&[
        ("main.tf", &dressed(BROKEN)),
        ("size.tf", "variable \"size\" {}\r\n"),
        ("terraform.tfvars", "\u{feff}/* 😀 */ size = 1\r\n"),
    ]);
    let mut editor = editing(&tree, &["main.tf", "size.tf"]);
    editor.replace("main.tf", "\"b\"", "\"😀\"");
    assert_eq!(editor.diagnostics("main.tf")[0]["range"], editor.range("main.tf", "[\"a\", \"😀\"]"));
    let actions = editor.actions("main.tf", "for_each", None);
    editor.apply(&actions[0]["edit"]);
    assert_eq!(editor.text("main.tf"), dressed(FIXED).replace("\"b\"", "\"😀\""));
    let edit = editor.rename("size.tf", "size", "gb").unwrap();
    editor.apply(&edit);
    assert_eq!(editor.text("terraform.tfvars"), "/* 😀 */ gb = 1\r\n");
}

#[test]
fn a_quick_fix_spans_files_and_an_unsafe_one_says_so() {
    let variable = "variable \"site\" {\n  type = object({ name = string })\n}\n";
    let tree = Tree::new(&[
        ("main.tf", "output \"port\" {\n  value = var.site.port\n}\n"),
        ("variables.tf", variable),
        ("terraform.tfvars", "site = { name = \"a\", port = 80 }\n"),
    ]);
    let mut editor = editing(&tree, &["main.tf"]);
    let actions = editor.actions("main.tf", "var.site", Some("quickfix"));
    editor.apply(&actions[0]["edit"]);
    assert!(editor.text("variables.tf").contains("port"), "{actions:#?}");
    assert_eq!((editor.findings().len(), tree.read("variables.tf").as_str()), (0, variable));

    let risky = "variable \"site\" {\n  type    = object({ port = optional(number) })\n  default = {}\n}\n\n\
        output \"port\" {\n  value = lookup(var.site, \"port\", 80)\n}\n";
    let tree = Tree::new(&[("main.tf", risky)]);
    let mut editor = editing(&tree, &["main.tf"]);
    let actions = editor.actions("main.tf", "lookup", None);
    assert_eq!(titled(&actions, "(unsafe: ")["isPreferred"], false);
    assert_eq!(editor.actions("main.tf", "lookup", Some("source.fixAll")), [] as [Value; 0]);
}

#[test]
fn fix_all_takes_the_safe_fixes_of_one_file() {
    let both = |text: &str| format!("{text}\n{}", renamed(text, "area"));
    let tree = Tree::new(&[("main.tf", &both(BROKEN)), ("other.tf", &renamed(BROKEN, "other"))]);
    let mut editor = editing(&tree, &["main.tf"]);
    let action = editor.actions("main.tf", "resource", Some("source.fixAll")).remove(0);
    assert!(action.get("edit").is_none());
    let resolved = editor.request("codeAction/resolve", action.clone()).unwrap();
    editor.apply(&resolved["edit"]);
    assert_eq!((editor.text("main.tf"), editor.findings()), (both(FIXED), vec!["other.tf:2 invalid-for-each".into()]));
    assert_eq!(editor.request("codeAction/resolve", action).unwrap_err().code, -32801);

    // An editor with no optional abilities, and no folder.
    let mut plain = Editor::with(&tree, tree.root(), json!({ "capabilities": {}, "processId": null, "rootUri": null }));
    plain.open("main.tf");
    let actions = plain.actions("main.tf", "for_each", None);
    let edit = &titled(&actions, "safe fixes")["edit"];
    assert!(edit.get("documentChanges").is_none());
    plain.apply(edit);
    assert_eq!((plain.text("main.tf"), plain.calls.len()), (both(FIXED), 0));
}

#[test]
fn ignore_here_writes_a_comment_where_one_can_stand() {
    let text = "locals {\r\n  page = <<-END\r\n    a\r\n    ${[1][2]}\r\n  END\r\n}\r\n";
    let tree = Tree::new(&[("main.tf", text)]);
    let mut editor = editing(&tree, &["main.tf"]);
    let actions = editor.actions("main.tf", "[1][2]", None);
    editor.apply(&titled(&actions, "Ignore `index-out-of-range` here")["edit"]);
    assert_eq!(editor.text("main.tf"), text.replace("  page", "  # tfmod-ignore: index-out-of-range\r\n  page"));
    assert_eq!(editor.findings(), NONE);
}

#[test]
fn stable_keys_are_a_code_action() {
    let text = "locals {\n  users = [\"zoe\"]\n}\n\nresource \"terraform_data\" \"user\" {\n  \
        count = length(local.users)\n  input = local.users[count.index]\n}\n";
    let tree = Tree::new(&[("main.tf", text)]);
    let mut editor = editing(&tree, &["main.tf"]);
    assert_eq!((editor.findings().len(), editor.actions("main.tf", "locals", None).len()), (0, 0));
    let actions = editor.actions("main.tf", "count =", Some("refactor"));
    editor.apply(&titled(&actions, "unsafe")["edit"]);
    tree.run(&["fix", "--unsafe", "--select", "count-over-list"]).exits(0);
    assert!(tree.read("main.tf").contains("moved {"));
    assert_eq!(editor.text("main.tf"), tree.read("main.tf"));
}

#[test]
fn reshape_is_a_code_action_on_the_variable() {
    let text = "variable \"users\" {\n  type = list(object({ name = string }))\n}\n\n\
        resource \"terraform_data\" \"user\" {\n  for_each = { for user in var.users : user.name => user }\n}\n";
    let tree = Tree::new(&[("main.tf", text), ("terraform.tfvars", "users = [{ name = \"zoe\" }]\n")]);
    let mut editor = editing(&tree, &["main.tf", "terraform.tfvars"]);
    let actions = editor.actions("main.tf", "users\"", Some("refactor"));
    editor.apply(&titled(&actions, "Reshape var.users into a map")["edit"]);
    tree.run(&["reshape", "var.users"]).exits(0);
    assert!(tree.read("terraform.tfvars").contains("zoe = {"));
    for path in ["main.tf", "terraform.tfvars"] {
        assert_eq!(editor.text(path), tree.read(path));
    }
}

#[test]
fn rename_does_what_the_command_does() {
    let cases = [
        ("site/main.tf", "host", "terraform_data.host", "site"),
        ("site/main.tf", "var.zone)", "var.zone", "site"),
        ("main.tf", "zone   =", "var.zone", "site"),
        ("dev.tfvars", "zones", "var.zones", "."),
        ("main.tf", "site.name", "module.site", "."),
        ("main.tf", "name\n", "output.name", "site"),
    ];
    for (path, part, address, module) in cases {
        let tree = two_modules();
        let mut editor = editing(&tree, &[path]);
        let prepared = editor.request("textDocument/prepareRename", editor.at(path, part)).unwrap();
        assert_eq!(prepared["placeholder"], address.rsplit('.').next().unwrap());
        let edit = editor.rename(path, part, "fresh").unwrap();
        editor.apply(&edit);
        let paths = ["main.tf", "site/main.tf", "dev.tfvars", "prod.tfvars"];
        let texts = paths.map(|path| editor.text(path));
        tree.run(&["rename", address, "fresh", module]).exits(0);
        assert_eq!(texts, paths.map(|path| tree.read(path)), "{address}");
    }
}

#[test]
fn rename_sees_a_caller_that_nobody_announced_and_refuses_with_a_reason() {
    let tree = two_modules();
    let mut editor = editing(&tree, &["site/main.tf"]);
    tree.write("second/main.tf", "module \"site\" {\n  source = \"../site\"\n  zone   = \"z\"\n}\n");
    assert!(editor.rename("site/main.tf", "zone", "1st").unwrap_err().message.contains("not a valid name"));
    assert_eq!(editor.rename("site/main.tf", "upper", "lower").unwrap(), Value::Null);
    let edit = editor.rename("site/main.tf", "zone", "area").unwrap();
    editor.apply(&edit);
    assert!(editor.text("second/main.tf").contains("area   = \"z\""));
    assert!(editor.messages.iter().any(|message| message.contains("TF_VAR_zone")));
}

#[test]
fn hover_gives_the_type_and_the_value_in_each_environment() {
    let tree = two_modules();
    tree.write("test.tfvars", "zones = [\"x\", \"b\"]\n");
    let mut editor = editing(&tree, &["main.tf", "site/main.tf", "dev.tfvars"]);
    assert_eq!(
        editor.hover("site/main.tf", "upper").unwrap(),
        "type = string\n\n# dev.tfvars, test.tfvars\n\"B\"\n\n# prod.tfvars\n\"D\""
    );
    editor.replace("dev.tfvars", "\"a\"", "\"unsaved\"");
    for (path, part) in [("main.tf", "var.zones"), ("main.tf", "zones\""), ("dev.tfvars", "zones")] {
        let hover = editor.hover(path, part).unwrap();
        assert!(hover.starts_with("type = list(string)\n\n# dev.tfvars\n[\"unsaved\", \"b\"]\n"), "{hover}");
    }
    assert_eq!(editor.hover("main.tf", "\"./site\""), None);
}

#[test]
fn hover_shows_no_sensitive_value_at_any_position() {
    let text = r#"variable "keys" {
  type      = map(string)
  sensitive = true
}

variable "plain" {}

locals {
  copy   = var.keys
  listed = [for name, key in local.copy : "${name}=${key}"]
  splat  = [{ key = var.keys }][*].key
  page   = "%{for key in var.keys}${key}%{endfor}"
}

resource "terraform_data" "each" {
  for_each = { one = var.keys }
  input    = each.value

  dynamic "entry" {
    for_each = var.keys
    content {
      text = entry.value
    }
  }
}

module "inner" {
  source   = "./inner"
  for_each = { one = var.keys }
  given    = each.value
}

output "marked" {
  value     = var.plain
  sensitive = true
}

output "back" {
  value = module.inner["one"].same
}
"#;
    let inner = "variable \"given\" {}\n\noutput \"same\" {\n  value = var.given\n}\n";
    let values = "keys = { hunter1 = \"hunter2\" }\nplain = \"open\"\n";
    let tree = Tree::new(&[("main.tf", text), ("inner/main.tf", inner), ("terraform.tfvars", values)]);
    let mut editor = editing(&tree, &["main.tf", "inner/main.tf"]);
    let mut hidden = 0;
    for (path, text) in [("main.tf", text), ("inner/main.tf", inner)] {
        for (line, code) in text.lines().enumerate() {
            for character in 0..code.len() {
                let position = json!({ "line": line, "character": character });
                let parameters = json!({ "textDocument": { "uri": editor.uri(path) }, "position": position });
                let hover = editor.request("textDocument/hover", parameters).unwrap().to_string();
                assert!(!hover.contains("hunter"), "{code} at {character}: {hover}");
                hidden += usize::from(hover.contains("(sensitive)"));
            }
        }
    }
    assert!(hidden > 100);
    assert!(editor.hover("main.tf", "plain\"").unwrap().contains("\"open\""));
    assert!(!editor.hover("main.tf", "marked").unwrap().contains("open"));
}

#[test]
fn stale_work_is_dropped() {
    // Large enough that what is sent next arrives while the server is still reading it.
    let bulk: String = (0..3000).map(|index| renamed(FIXED, &format!("r{index}"))).collect();
    let tree = Tree::new(&[("bulk.tf", &bulk), ("main.tf", "locals {\n  a = [1][0]\n}\n")]);
    let mut editor = editing(&tree, &["main.tf"]);
    tree.write("more.tf", "");
    let mut rename = editor.at("main.tf", "a =");
    rename["newName"] = "b".into();
    let cancelled = editor.ask("textDocument/rename", rename.clone());
    editor.notify("$/cancelRequest", json!({ "id": cancelled }));
    assert_eq!(editor.response(&cancelled).unwrap_err().code, -32800);

    tree.write("still more.tf", "");
    let before = editor.publications;
    let outdated = editor.ask("textDocument/rename", rename);
    (0..50).for_each(|index| editor.type_over("main.tf", &format!("][{index}]"), &format!("][{}]", index + 1)));
    assert_eq!(editor.response(&outdated).unwrap_err().code, -32801);
    editor.await_version("main.tf");
    assert_eq!(editor.findings(), ["main.tf:2 index-out-of-range"]);
    assert!(editor.publications - before < 25);
}

#[cfg(unix)]
#[test]
fn a_folder_behind_a_link_keeps_the_editors_names() {
    let (tree, outside) = (two_modules(), Tree::new(&[]));
    let root = outside.path("link");
    std::os::unix::fs::symlink(tree.root(), &root).unwrap();
    let folders = json!([{ "uri": Url::from_file_path(&root).unwrap(), "name": "link" }]);
    let parameters = json!({ "capabilities": {}, "processId": null, "rootUri": null, "workspaceFolders": folders });
    let mut editor = Editor::with(&outside, &root, parameters);
    editor.open("prod.tfvars");
    editor.replace("prod.tfvars", ", \"d\"", "");
    assert_eq!(editor.findings(), ["main.tf:7 index-out-of-range"]);
}

#[test]
fn wrong_messages_get_errors_and_the_session_goes_on() {
    let tree = Tree::new(&[("main.tf", BROKEN)]);
    let mut editor = editing(&tree, &["main.tf"]);
    assert_eq!(editor.request("textDocument/completion", json!({})).unwrap_err().code, -32601);
    assert_eq!(editor.request("textDocument/hover", json!({ "position": 1 })).unwrap_err().code, -32602);
    editor.notify("textDocument/didChange", json!([]));
    let document = json!({ "uri": Url::parse("untitled:1.tf").unwrap(), "languageId": "x", "version": 1, "text": "" });
    editor.notify("textDocument/didOpen", json!({ "textDocument": document }));
    let far = json!({ "textDocument": { "uri": editor.uri("main.tf") }, "position": { "line": 99, "character": 99 } });
    assert_eq!(editor.request("textDocument/hover", far).unwrap(), Value::Null);
    editor.replace("main.tf", BROKEN, FIXED);
    assert_eq!(editor.findings(), NONE);

    editor.request("shutdown", Value::Null).unwrap();
    assert_eq!(editor.request("textDocument/hover", json!({})).unwrap_err().code, -32600);
    editor.notify("exit", Value::Null);
    assert_eq!((editor.leave(), Editor::start(&tree).leave()), (Some(0), Some(1)));
}
