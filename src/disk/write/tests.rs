use super::*;

const NAMES: [&str; 3] = ["a.tf", "b.tf", "c.tf"];

/// Writes three files, and returns the outcome with the text of every file then in the directory.
fn attempt(mut before: impl FnMut(Step, usize, &Path) -> io::Result<()>) -> (Result<(), Error>, Vec<String>) {
    let directory = tempfile::tempdir().unwrap();
    let paths = NAMES.map(|name| directory.path().join(name));
    paths.iter().for_each(|path| fs::write(path, "old").unwrap());
    let replacement = |index: usize| Change {
        path: NAMES[index].into(),
        real_path: paths[index].clone(),
        kind: ChangeKind::Edited,
        old: "old".into(),
        new: "new".into(),
    };
    let outcome = write_with(&[0, 1, 2].map(replacement), &mut |step, index| before(step, index, &paths[index]));
    let mut left: Vec<_> = fs::read_dir(&directory).unwrap().map(|entry| entry.unwrap().path()).collect();
    left.sort();
    (outcome, left.iter().map(|path| fs::read_to_string(path).unwrap()).collect())
}

fn fail_if(condition: bool) -> io::Result<()> {
    if condition { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) }
}

#[test]
fn files_are_created_and_removed_all_or_none() {
    for is_failing in [false, true] {
        let directory = tempfile::tempdir().unwrap();
        let change = |path: &str, kind| {
            let real_path = directory.path().join(path);
            Change { path: path.into(), real_path, kind, old: "old".into(), new: "new".into() }
        };
        let changes = [
            change("a/b/new.tf", ChangeKind::Created),
            change("gone.tf", ChangeKind::Removed),
            change("kept.tf", ChangeKind::Edited),
        ];
        changes[1..].iter().for_each(|change| fs::write(&change.real_path, "old").unwrap());
        let outcome = write_with(&changes, &mut |step, index| match (step, index) {
            (Step::Rename, 2) if is_failing => Err(io::Error::other("full")),
            _ => Ok(()),
        });
        let entries = walkdir::WalkDir::new(directory.path()).min_depth(1).sort_by_file_name().into_iter();
        let names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().to_owned()).collect();
        assert_eq!(outcome.is_err(), is_failing);
        assert_eq!(names, if is_failing { &["gone.tf", "kept.tf"][..] } else { &["a", "b", "new.tf", "kept.tf"] });
    }
}

#[test]
fn success_leaves_only_the_new_files() {
    assert_eq!(attempt(|_, _, _| Ok(())), (Ok(()), vec!["new".to_owned(); 3]));
}

#[test]
fn a_failure_at_any_step_leaves_only_the_old_files() {
    for failing in [Step::Stage, Step::Rename] {
        for (position, name) in NAMES.iter().enumerate() {
            let (outcome, texts) = attempt(|step, index, _| fail_if((step, index) == (failing, position)));
            assert_eq!(outcome.unwrap_err().path(), Some(Path::new(name)));
            assert_eq!(texts, ["old"; 3], "{failing:?} {name}");
        }
    }
}

#[test]
fn a_file_saved_at_the_last_moment_is_kept() {
    let (outcome, texts) = attempt(|step, index, path| match (step, index) {
        (Step::Rename, 2) => fs::write(path, "theirs"),
        _ => Ok(()),
    });
    assert!(outcome.unwrap_err().message().contains("changed since it was read"));
    assert_eq!(texts, ["old", "old", "theirs"]);
}

#[test]
fn an_original_that_cannot_be_put_back_is_kept_and_named() {
    let (outcome, texts) = attempt(|step, index, path| {
        if (step, index) == (Step::Rename, 1) {
            fs::write(path.with_file_name("a.tf"), "theirs")?;
        }
        fail_if((step, index) == (Step::Rename, 1))
    });
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains("a.tf: it has been edited since") && message.ends_with("-0-a.tf.old"), "{message}");
    assert_eq!(texts[0], "old");
    assert_eq!(texts[texts.len() - 3..], ["theirs", "old", "old"]);
}

/// Creates, removes and edits a file, and stops before one step as a kill would: with nothing tidied up.
fn killed_at(killed: (Step, usize)) -> tempfile::TempDir {
    let directory = tempfile::tempdir().unwrap();
    let top = directory.path().canonicalize().unwrap();
    let change = |path: &str, kind| Change {
        path: path.into(),
        real_path: top.join(path),
        kind,
        old: "old".into(),
        new: "new".into(),
    };
    let changes = [
        change("a/b/new.tf", ChangeKind::Created),
        change("gone.tf", ChangeKind::Removed),
        change("m/one.tf", ChangeKind::Edited),
        change("m/two.tf", ChangeKind::Edited),
    ];
    fs::create_dir(top.join("m")).unwrap();
    changes[1..].iter().for_each(|change| fs::write(&change.real_path, "old").unwrap());
    let write = || {
        write_with(&changes, &mut |step, index| {
            if (step, index) == killed { std::panic::resume_unwind(Box::new(())) } else { Ok(()) }
        })
    };
    assert!(std::panic::catch_unwind(write).is_err());
    directory
}

fn listed(top: &Path) -> Vec<String> {
    let entries = walkdir::WalkDir::new(top).min_depth(1).sort_by_file_name().into_iter().map(Result::unwrap);
    entries
        .map(|it| format!("{} {}", it.file_name().display(), fs::read_to_string(it.path()).unwrap_or_default()))
        .collect()
}

#[test]
fn a_kill_at_any_step_is_undone() {
    for step in [Step::Stage, Step::Rename] {
        for position in 0..4 {
            let directory = killed_at((step, position));
            let recovery = recover(&[directory.path().into()]).unwrap();
            assert_eq!((recovery.writes, recovery.errors), (1, Vec::new()));
            assert_eq!(recovery.restored.len(), if step == Step::Rename { position } else { 0 });
            assert_eq!(listed(directory.path()), ["gone.tf old", "m ", "one.tf old", "two.tf old"]);
        }
    }
}

#[test]
fn recovery_loses_no_later_edit() {
    let directory = killed_at((Step::Rename, 3));
    let paths = [directory.path().to_owned()];
    for name in ["m/one.tf", "m/two.tf"] {
        fs::write(directory.path().join(name), "theirs").unwrap();
    }
    let before = listed(directory.path());
    assert!(recover(&paths).unwrap().errors[0].to_string().contains("one.tf: it has been edited since"));
    assert_eq!(listed(directory.path()), before);

    fs::write(directory.path().join("m/one.tf"), "old").unwrap();
    assert_eq!(recover(&paths).unwrap().errors, []);
    assert_eq!(listed(directory.path()), ["gone.tf old", "m ", "one.tf old", "two.tf theirs"]);
}

#[test]
fn recovery_from_below_the_journal_changes_nothing() {
    let directory = killed_at((Step::Rename, 3));
    let before = listed(directory.path());
    assert!(recover(&[directory.path().join("m")]).unwrap().errors[0].message().contains("from higher up"));
    assert_eq!(listed(directory.path()), before);
}

#[test]
fn a_write_under_way_is_not_recovered() {
    let (outcome, texts) = attempt(|_, _, path| {
        let errors = recover(&[path.parent().unwrap().into()]).unwrap().errors;
        assert!(errors[0].message().contains("another run of tfmod is writing"));
        Ok(())
    });
    assert_eq!((outcome, texts), (Ok(()), vec!["new".to_owned(); 3]));
}
