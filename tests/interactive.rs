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

const NOTES: &str = "locals {\n  a = [1].0\n  b = [2].0\n  c = [3].0\n}\n";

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

/// Three notes in each of `a` and `c`, an error among those of `c`, and an error in `b`.
fn notes_and_errors() -> Tree {
    Tree::new(&[("a/main.tf", NOTES), ("b/main.tf", BROKEN), ("c/main.tf", &format!("{NOTES}{BROKEN}"))])
}

#[test]
fn errors_come_first_across_modules_and_each_question_is_counted() {
    let tree = notes_and_errors();
    let mut terminal = Terminal::start(&tree, &[]);
    let expected = [("y", "b/main.tf:2:"), ("y", "c/main.tf:7:"), ("n", "c/main.tf:2:"), ("a", "c/main.tf:3:")];
    for (number, (reply, place)) in expected.into_iter().enumerate() {
        let shown = terminal.answer(reply);
        assert!(shown.contains(place) && shown.contains(&format!("({} of 8)", number + 1)), "{shown}");
    }
    assert_eq!(terminal.end().1, Some(0));
    let modern = NOTES.replace(".0", "[0]");
    assert_eq!(texts(&tree), [modern.clone(), FIXED.to_owned(), modern.replacen("[0]", ".0", 1) + FIXED]);
}

#[test]
fn skip_passes_over_a_whole_rule() {
    let tree = notes_and_errors();
    let mut terminal = Terminal::start(&tree, &[]);
    terminal.answer("s");
    assert!(terminal.answer("s").contains("note[legacy-index]"));
    let (rest, code) = terminal.end();
    assert!(code == Some(1) && rest.contains("Left: 2 errors, 6 notes") && !rest.contains("-->"), "{rest}");
    assert_eq!(texts(&tree), texts(&notes_and_errors()));
}

#[test]
fn undo_asks_again_and_takes_back_what_followed() {
    let tree = notes_and_errors();
    let mut terminal = Terminal::start(&tree, &[]);
    terminal.answer("u");
    assert!(terminal.answer("a").contains("no answer to undo"));
    terminal.answer("y");
    assert!(terminal.answer("u").contains("(4 of 8)"));
    assert!(terminal.answer("u").contains("(3 of 8)"));
    let again = terminal.answer("n");
    assert!(again.contains("b/main.tf:2:") && again.contains("(1 of 8)"), "{again}");
    assert!(terminal.answer("y").contains("c/main.tf:7:"));
    terminal.answer("q");
    terminal.end();
    assert_eq!(texts(&tree), [NOTES.to_owned(), BROKEN.to_owned(), format!("{NOTES}{FIXED}")]);
}

#[test]
fn quit_ends_with_the_summary_alone() {
    let tree = notes_and_errors();
    let mut terminal = Terminal::start(&tree, &[]);
    terminal.answer("y");
    terminal.answer("q");
    let (rest, code) = terminal.end();
    assert_eq!((rest.trim(), code), ("Fixed 1 finding in 1 file. Left: 1 error, 6 notes.", Some(1)));
}
