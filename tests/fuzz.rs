//! Mutated files must never make the parsers or the fix loop panic, and a second fix must be idle.
//!
//! `TFMOD_FUZZ_CASES` and `TFMOD_FUZZ_SEED` make the run longer, or another.

use std::env;

use fastrand::Rng;
use tfmod::{Options, Workspace};

use crate::support::{TFMOD, Tree};

const NATIVE: &str = r#"# größe
variable "sites" {
  type    = list(object({ name = string, ports = optional(list(number), []) }))
  default = [{ name = "a", ports = [80] }, { "name" : "b" }]
  validation {
    condition     = contains(["a", "b"], toset(var.sites[*].name))
    error_message = <<-TEXT
      No ${length(var.sites)} %{ if true ~} sites %{ endif }
    TEXT
  }
}
locals {
  by_name = { for site in var.sites : site.name => site... if site.name != "" } /* grouped */
  first   = lookup(local.by_name["a"], "ports", null)
}
resource "terraform_data" "site" {
  for_each = var.sites
  input    = "${each.key.name}:${var.sites.*.ports.0}"
  dynamic "rule" {
    for_each = each.value.ports
    content { port = rule }
  }
}
output "all" { value = true ? terraform_data.site[*].id : [] }
"#;

const JSON: &str = r#"{
  "variable": {"zones": {"type": "list(string)", "default": ["a", "\u00e9\ud83d\ude00", 1.5e3, null]}},
  "locals": {"//": "note", "upper": "${[for zone in var.zones : upper(zone)]}", "text": "%{ if true }\n\"a\"%{ endif }"},
  "resource": {"terraform_data": {"zone": [{"for_each": "${var.zones}", "depends_on": ["local.upper"]}]}}
}"#;

const VALUES: &str = "sites = {\n  a = { name = \"a\", prots = [1] } // one\n}\n";

/// Characters and words that change how the text around them is read.
const SHARDS: &[&str] = &[
    "\"",
    "${",
    "%{",
    "~}",
    "}",
    "{",
    "[",
    "]",
    "(",
    ")",
    "<<E\n",
    "\nE\n",
    "<<-E\nE\n",
    "\n",
    "\r\n",
    "\r",
    "#",
    "/*",
    "*/",
    "\\",
    "\\u",
    "\\ud83d",
    ",",
    ":",
    "=",
    "=>",
    "?",
    "...",
    ".*",
    "[*]",
    ".0",
    "-",
    "1e999",
    "é",
    "名",
    "\u{feff}",
    "\u{a0}",
    "\0",
    "for ",
    " if ",
    "::",
    "$${",
    "# tfmod-ignore\n",
];

/// Replacements for a word that mostly leave the file valid, so that the rules get to see it.
const WORDS: &[&str] = &[
    "null", "list", "map", "set", "any", "string", "each", "count", "key", "value", "toset", "flatten", "merge", "try",
    "keys", "var", "local", "for_each", "name", "true", "größe",
];

/// `text` with up to three random changes.
fn mutate(text: &str, random: &mut Rng) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for _ in 0..random.usize(1..=3) {
        let at = random.usize(..bytes.len());
        let is_word = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
        let word = at - bytes[..at].iter().rev().take_while(is_word).count()
            ..at + bytes[at..].iter().take_while(is_word).count();
        let (range, new) = match random.u8(..10) {
            0 => (at..bytes.len().min(at + random.usize(..12)), Vec::new()),
            1 => (at..at, bytes.iter().skip(random.usize(..bytes.len())).take(random.usize(..40)).copied().collect()),
            2 => (at..at, vec![random.u8(..)]),
            3..=5 => (at..at, SHARDS[random.usize(..SHARDS.len())].into()),
            _ if word.is_empty() => continue,
            _ => (word, WORDS[random.usize(..WORDS.len())].into()),
        };
        bytes.splice(range, new);
    }
    bytes
}

/// Writes each case as a module of its own: `mutated` with changes, `beside` as it is.
fn fuzz(mutated: &[(&str, &str)], beside: &[(&str, &str)]) {
    let setting = |name: &str, default: u64| env::var(name).map_or(default, |text| text.parse().unwrap());
    let mut random = Rng::with_seed(setting("TFMOD_FUZZ_SEED", 1));
    let tree = Tree::new(&[]);
    for case in 0..setting("TFMOD_FUZZ_CASES", 60) as usize {
        let (name, text) = mutated[case % mutated.len()];
        tree.write(&format!("{case}/{name}"), mutate(text, &mut random));
        beside.iter().for_each(|(name, text)| tree.write(&format!("{case}/{name}"), text));
    }
    let before = tree.contents();
    let inputs = |path: Option<&std::path::Path>| {
        let case = path.and_then(|path| path.strip_prefix(tree.root().canonicalize().unwrap()).ok()?.iter().next());
        let files = before.iter().filter(|(name, _)| name.iter().next() == case);
        files.map(|(name, bytes)| format!("{name:?}: {:?}\n", String::from_utf8_lossy(bytes))).collect::<String>()
    };
    for format in ["text", "sarif"] {
        let output = tree.command(TFMOD).args(["check", "--format", format]).output().unwrap();
        assert!(
            !String::from_utf8_lossy(&output.stderr).contains("panicked"),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        assert!(output.status.code().is_some());
    }
    let mut options = Options::new([tree.root()]);
    options.unsafe_fixes = true;
    let workspace = Workspace::open(options).unwrap();
    let unparsable = |report: &tfmod::Report| report.findings.iter().filter(|one| one.rule == "syntax-error").count();
    let (found, first, second) = (workspace.check(), workspace.fix(), workspace.fix());
    let errors = [&found, &first, &second].into_iter().flat_map(|report| &report.errors);
    assert_eq!(errors.map(|error| format!("{error}\n{}", inputs(error.path()))).next(), None);
    assert_eq!(second.changed_files.first().map(|path| inputs(Some(path))), None, "a second run changed more");
    assert_eq!(unparsable(&second), unparsable(&found), "a fix broke the syntax");
}

#[test]
fn native_syntax() {
    fuzz(&[("main.tf", NATIVE)], &[]);
}

#[test]
fn json_syntax() {
    fuzz(&[("main.tf.json", JSON)], &[]);
}

#[test]
fn var_files() {
    fuzz(
        &[("a.tfvars", VALUES), ("a.tfvars.json", r#"{"sites": {"a": {"name": "é", "prots": [1]}}}"#)],
        &[("main.tf", NATIVE)],
    );
}
