//! Writes that fail or are cut short. The unit tests of the writer make each single step fail.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use crate::support::{BROKEN, FIXED, Ran, TFMOD, Tree, renamed};

/// A module whose second file is too large to write under [`with_little_room`], and another module.
fn two_modules() -> Tree {
    let large = renamed(BROKEN, "large") + &"# padding\n".repeat(1000);
    Tree::new(&[("a/first.tf", BROKEN), ("a/second.tf", &large), ("b/main.tf", BROKEN)])
}

/// Writing past a file size limit fails as on a full disk if its signal is ignored, and else kills the process.
/// With one job, no other write is under way then.
fn with_little_room(tree: &Tree, setup: &str) -> Ran {
    Ran::of(tree.command("sh").args([
        "-c",
        &format!("{setup} ulimit -c 0; ulimit -f 2; exec \"$0\" fix --jobs 1"),
        TFMOD,
    ]))
}

#[test]
fn permissions_stay() {
    let tree = Tree::new(&[("main.tf", BROKEN)]);
    fs::set_permissions(tree.path("main.tf"), Permissions::from_mode(0o750)).unwrap();
    tree.run(&["fix"]).exits(0);
    assert_eq!(tree.read("main.tf"), FIXED);
    assert_eq!(fs::metadata(tree.path("main.tf")).unwrap().permissions().mode() & 0o7777, 0o750);
}

#[test]
fn a_read_only_file_holds_back_its_module_and_no_other() {
    let tree = two_modules();
    fs::set_permissions(tree.path("a/second.tf"), Permissions::from_mode(0o444)).unwrap();
    let mut expected = tree.contents();
    expected.insert("b/main.tf".into(), FIXED.into());
    tree.run(&["fix"]).exits(2).says("a/second.tf: cannot write: the file is read-only").says("Left: 2 errors");
    assert_eq!(tree.contents(), expected);
}

#[test]
fn a_full_disk_leaves_no_half_of_a_fix() {
    let tree = two_modules();
    let mut expected = tree.contents();
    expected.insert("b/main.tf".into(), FIXED.into());
    with_little_room(&tree, "trap '' XFSZ;").exits(2).says("a/second.tf: cannot write");
    assert_eq!(tree.contents(), expected);
}

#[test]
fn a_run_killed_in_the_middle_of_a_write_leaves_only_hidden_files() {
    let tree = two_modules();
    let before = tree.contents();
    assert_eq!(with_little_room(&tree, "").code, None);
    for (path, bytes) in tree.contents().iter().filter(|(path, _)| path.starts_with("a")) {
        let is_leftover = path.file_name().unwrap().to_string_lossy().starts_with(".tfmod-");
        assert!(is_leftover || before[path] == *bytes, "{path:?}");
    }
    tree.run(&["fix"]).exits(2).says("a: a run of tfmod did not finish writing here");
    assert_eq!((tree.read("a/first.tf"), tree.read("b/main.tf")), (BROKEN.into(), FIXED.into()));
    tree.run(&["recover"]).exits(0);
    tree.run(&["fix"]).exits(0);
    assert_eq!(tree.read("a/first.tf"), FIXED);
}

#[test]
fn a_run_killed_among_its_renames_leaves_each_file_old_or_new() {
    let names: Vec<String> = (0..60).map(|index| format!("m{}/r{index:02}.tf", index / 20)).collect();
    let texts = |index: usize| [BROKEN, FIXED].map(|text| renamed(text, &format!("r{index}")));
    for watched in [0, 10, 20, 45] {
        let tree = Tree::new(&[]);
        names.iter().enumerate().for_each(|(index, name)| tree.write(name, &texts(index)[0]));
        let mut run = tree.command(TFMOD).args(["fix", "--quiet"]).stdout(Stdio::null()).spawn().unwrap();
        while tree.read(&names[watched]) == texts(watched)[0] && run.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        run.kill().unwrap();
        run.wait().unwrap();
        assert!(names.iter().enumerate().all(|(index, name)| texts(index).contains(&tree.read(name))));
        tree.run(&["recover"]).exits(0);
        tree.run(&["fix"]).exits(0);
        assert!(names.iter().enumerate().all(|(index, name)| tree.read(name) == texts(index)[1]));
    }
}

#[test]
fn a_signal_during_a_write_leaves_the_whole_change_or_none() {
    for (signal, number) in [("INT", 2), ("TERM", 15), ("KILL", 9)] {
        let tree = Tree::new(&[("main.tf", "variable \"size\" {}\n")]);
        for index in 0..200 {
            tree.write(&format!("o{index}.tf"), format!("output \"o{index}\" {{\n  value = var.size\n}}\n"));
        }
        let before = tree.contents();
        let mut run = tree.command(TFMOD).args(["rename", "var.size", "var.gb", "--quiet"]).spawn().unwrap();
        while fs::read_dir(tree.path(".")).unwrap().count() == before.len() && run.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        tree.command("sh").args(["-c", &format!("kill -{signal} {}", run.id())]).status().unwrap();
        let status = run.wait().unwrap();
        assert!(status.success() || status.signal() == Some(number), "{status}");
        if signal == "KILL" {
            tree.run(&["recover"]).exits(0);
        }
        let after = tree.contents();
        let renamed = after.iter().filter(|(path, text)| before.get(*path) != Some(text)).count();
        assert!(after.len() == before.len() && [0, before.len()].contains(&renamed), "{signal}: {renamed}");
    }
}
