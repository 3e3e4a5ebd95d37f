//! The example script that migrates a folder of repositories.

use std::env;
use std::path::Path;

use crate::support::{BROKEN, FIXED, Ran, TFMOD, Tree, UNPARSABLE, has};

#[test]
fn the_script_commits_each_fix_and_goes_on_past_bad_repositories() {
    if !has("git") {
        return;
    }
    let tree = Tree::new(&[
        (".gitconfig", "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"),
        ("rules.hcl", "rule \"own\" {\n  message = \"m\"\n  match   = upper(X)\n}\n"),
        ("repos/bad settings/.tfmod.hcl", "selct = []\n"),
        ("repos/broken/main.tf", BROKEN),
        ("repos/clean/main.tf", FIXED),
        ("repos/dirty/main.tf", FIXED),
        ("repos/partly/main.tf", BROKEN),
        ("repos/partly/old/main.tf", UNPARSABLE),
        ("repos/plain/main.tf", BROKEN),
    ]);
    let git = |repository: &str, args: &[&str]| {
        let mut git = tree.command("git");
        Ran::of(git.env("HOME", tree.root()).args(["-C", &format!("repos/{repository}")]).args(args)).exits(0).stdout
    };
    for repository in ["bad settings", "broken", "clean", "dirty", "partly"] {
        for args in [&["init"][..], &["add", "."], &["commit", "-m", "Start"]] {
            git(repository, args);
        }
    }
    tree.write("repos/dirty/main.tf", BROKEN);

    let path = format!("{}:{}", Path::new(TFMOD).parent().unwrap().display(), env::var("PATH").unwrap());
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/migrate-repositories.sh");
    let ran = Ran::of(
        tree.command("sh")
            .args([script, "repos", "tidy", "fix", "--rules", "rules.hcl"])
            .env("PATH", path)
            .env("HOME", tree.root()),
    )
    .exits(1);
    let rows: Vec<String> =
        ran.stdout.lines().map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert!(rows[1].starts_with("bad settings failed: see "), "{rows:?}");
    assert_eq!(
        rows[2..],
        [
            "broken committed",
            "clean unchanged",
            "dirty skipped: uncommitted changes",
            "partly committed, findings remain",
            "plain skipped: not a git repository"
        ]
    );
    assert_eq!([git("broken", &["show", "main:main.tf"]), git("broken", &["show", "tidy:main.tf"])], [BROKEN, FIXED]);
    assert_eq!([git("clean", &["branch"]), git("bad settings", &["branch"])], ["* main\n"; 2]);
    assert_eq!(git("broken", &["branch"]), "* main\n  tidy\n");
    assert_eq!(tree.read("repos/dirty/main.tf"), BROKEN);
}
