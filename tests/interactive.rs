//! `fix --interactive`, on a pseudo-terminal.

use rexpect::process::WaitStatus;
use rexpect::session::{PtySession, spawn_command};

use crate::support::{BROKEN, FIXED, TFMOD, Tree};

/// Only so that a missing prompt fails the test instead of hanging it.
const PATIENCE_MS: u64 = 120_000;

/// Either the type or the value is wrong, and nothing in the code says which.
const TWO_WAYS: &str = r#"variable "sites" {
  type    = list(object({ port = number }))
  default = { a = { port = 80 } }
}
"#;

/// The fix changes a value that plans today.
const RISKY: &str = r#"variable "site" {
  type    = object({ port = optional(number) })
  default = {}
}

output "port" {
  value = lookup(var.site, "port", 80)
}
"#;

struct Terminal(PtySession);

impl Terminal {
    fn start(tree: &Tree, args: &[&str]) -> Self {
        let mut command = tree.command(TFMOD);
        command.args(["fix", "-i"]).args(args).env("NO_COLOR", "1").env("TERM", "xterm");
        Self(spawn_command(command, Some(PATIENCE_MS)).unwrap())
    }

    /// Waits for a question, types `reply`, and returns what was shown before the question.
    fn answer(&mut self, reply: &str) -> String {
        let shown = self.0.exp_string("q,?]: ").unwrap();
        self.0.send_line(reply).unwrap();
        // The question is drawn again with its answer.
        self.0.exp_string(&format!("q,?]: {reply}\r\n")).unwrap();
        shown
    }

    /// The rest of the output, and the exit code unless a signal ended it.
    fn end(mut self) -> (String, Option<i32>) {
        let rest = self.0.exp_eof().unwrap();
        let code = if let WaitStatus::Exited(_, code) = self.0.process().wait().unwrap() { Some(code) } else { None };
        (rest, code)
    }
}

fn three_modules() -> Tree {
    Tree::new(&[("a/main.tf", BROKEN), ("b/main.tf", BROKEN), ("c/main.tf", BROKEN)])
}

fn texts(tree: &Tree) -> [String; 3] {
    ["a", "b", "c"].map(|module| tree.read(&format!("{module}/main.tf")))
}

#[test]
fn yes_no_and_help() {
    let tree = three_modules();
    let mut terminal = Terminal::start(&tree, &[]);
    let shown = terminal.answer("?");
    assert!(shown.contains("a/main.tf:2:") && shown.contains("+  for_each = toset("), "{shown}");
    assert!(terminal.answer("y").contains("y - apply this fix"));
    terminal.answer("n");
    terminal.answer("y");
    assert_eq!(terminal.end().1, Some(1));
    assert_eq!(texts(&tree), [FIXED, BROKEN, FIXED]);
}

#[test]
fn all_takes_the_rest_of_the_rule() {
    let tree = three_modules();
    let mut terminal = Terminal::start(&tree, &[]);
    terminal.answer("n");
    terminal.answer("a");
    terminal.end();
    assert_eq!(texts(&tree), [BROKEN, FIXED, FIXED]);
}

#[test]
fn quit_keeps_what_was_accepted() {
    let tree = three_modules();
    let mut terminal = Terminal::start(&tree, &[]);
    terminal.answer("y");
    terminal.answer("q");
    assert!(terminal.end().0.contains("Left: 2 errors"));
    assert_eq!(texts(&tree), [FIXED, BROKEN, BROKEN]);
}

#[test]
fn an_interrupt_writes_nothing() {
    let tree = three_modules();
    let mut terminal = Terminal::start(&tree, &[]);
    terminal.answer("y");
    terminal.0.exp_string("q,?]: ").unwrap();
    terminal.0.send_control('c').unwrap();
    assert!(matches!(terminal.end().1, None | Some(130)));
    assert_eq!(texts(&tree), [BROKEN; 3]);
}

#[test]
fn a_dry_run_prints_what_was_accepted() {
    let tree = three_modules();
    let mut terminal = Terminal::start(&tree, &["--dry-run"]);
    terminal.answer("y");
    terminal.answer("q");
    let (rest, _) = terminal.end();
    assert!(rest.contains("+++ b/a/main.tf") && !rest.contains("+++ b/b/main.tf"), "{rest}");
    assert_eq!(texts(&tree), [BROKEN; 3]);
}

#[test]
fn other_shows_and_applies_the_second_alternative() {
    let results = [&["y"][..], &["o", "y"], &["o", "o", "y"]].map(|replies| {
        let tree = Tree::new(&[("main.tf", TWO_WAYS)]);
        let mut terminal = Terminal::start(&tree, &[]);
        let shown: Vec<String> = replies.iter().map(|reply| terminal.answer(reply)).collect();
        assert!(
            shown.iter().zip([1, 2, 1]).all(|(text, number)| text.contains(&format!("Fix {number} of 2"))),
            "{shown:?}"
        );
        assert_eq!(terminal.end().1, Some(0));
        tree.read("main.tf")
    });
    assert!(results[0] != results[1] && results[0] == results[2] && !results.contains(&TWO_WAYS.to_owned()));
}

#[test]
fn an_unsafe_fix_is_offered_with_its_reason() {
    let tree = Tree::new(&[("main.tf", RISKY)]);
    tree.run(&["fix"]).exits(1).says("1 can be fixed with `--unsafe`");
    assert_eq!(tree.read("main.tf"), RISKY);
    let mut terminal = Terminal::start(&tree, &[]);
    assert!(terminal.answer("y").contains("(unsafe: "));
    assert_eq!(terminal.end().1, Some(0));
    assert_ne!(tree.read("main.tf"), RISKY);
}
