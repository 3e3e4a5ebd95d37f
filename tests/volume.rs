//! Text output where one error stands among many notes.

use crate::support::{BROKEN, FIXED, Tree};

fn many_notes() -> String {
    format!("locals {{\n{}}}\n", (0..300).map(|index| format!("  a{index:03} = [1].0\n")).collect::<String>())
}

#[test]
fn notes_beside_an_error_are_counted_and_not_listed() {
    let tree = Tree::new(&[("a.tf", BROKEN), ("notes.tf", &many_notes())]);
    let ran =
        tree.run(&["check"]).exits(1).says("error[invalid-for-each]").says("300 notes not shown: 300 legacy-index");
    assert!(ran.stdout.lines().count() < 20, "{}", ran.stdout);
    for flags in [&["--verbose"][..], &["--fail-on", "note"], &["--format", "concise"], &["--select", "modernize"]] {
        assert_eq!(tree.run(&[&["check"], flags].concat()).stdout.matches("note[legacy-index]").count(), 300);
    }
    let ran = tree.run(&["fix"]).exits(0).says("fixed[invalid-for-each]").says("300 notes fixed");
    assert!(ran.stderr.lines().count() < 10, "{}", ran.stderr);
}

#[test]
fn the_summary_gives_the_command_for_the_repairs_alone() {
    let tree = Tree::new(&[("a.tf", BROKEN), ("notes.tf", &many_notes())]);
    let summary = tree.run(&["check"]).says("only the 1 repair").stderr;
    let command = summary.lines().last().unwrap().split('`').nth(1).unwrap();
    tree.run(&command.split(' ').skip(1).collect::<Vec<_>>()).exits(0);
    assert_eq!((tree.read("a.tf").as_str(), tree.read("notes.tf")), (FIXED, many_notes()));
    tree.run(&["check"]).exits(0).never_says("repair");
}
