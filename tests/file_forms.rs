//! Files as people and editors save them.

use crate::support::{BROKEN, FIXED, Tree, has};

type Form = fn(&str) -> Vec<u8>;

const FORMS: [(&str, Form); 9] = [
    ("mark", |text| format!("\u{feff}{text}").into()),
    ("crlf", |text| text.replace('\n', "\r\n").into()),
    ("mixed ends", |text| text.replacen('\n', "\r\n", 1).into()),
    ("tabs", |text| text.replace("  ", "\t").into()),
    ("no final newline", |text| text.trim_end().into()),
    ("größe 名前", |text| text.replace("\"a\"", "\"größe 名前\"").into()),
    ("latin-1", |text| [text.as_bytes(), b"# caf\xe9\n"].concat()),
    ("lone return", |text| format!("{text}/* a\rb */\n").into()),
    ("colons", |text| text.replace("\n}", "\n  input    = { \"a\" : 1, b : 2 }\n}").into()),
];

/// Each form in a directory of its name.
fn in_every_form(text: &str) -> Tree {
    let tree = Tree::new(&[]);
    FORMS.iter().for_each(|(name, form)| tree.write(&format!("{name}/my main.tf"), form(text)));
    tree
}

#[test]
fn every_form_gives_the_same_finding_and_is_kept() {
    let tree = in_every_form(BROKEN);
    let mut expected = FORMS.map(|(name, _)| format!("{name}/my main.tf:2"));
    expected.sort();
    assert_eq!(tree.places(&[]), expected);
    tree.run(&["check"]).never_says("\r").never_says("␍");
    tree.run(&["fix"]).exits(0);
    assert_eq!(tree.contents(), in_every_form(FIXED).contents());
}

#[test]
fn git_makes_the_same_bytes_from_the_diff() {
    if has("git") {
        let tree = in_every_form(BROKEN);
        tree.git_apply(&tree.run(&["fix", "--dry-run"]).exits(1).bytes);
        assert_eq!(tree.contents(), in_every_form(FIXED).contents());
    }
}

#[cfg(unix)]
#[test]
fn git_reads_unusual_names_in_the_diff() {
    if has("git") {
        let name = "a\"b\\c\n\u{1b}/main.tf";
        let tree = Tree::new(&[(name, BROKEN)]);
        tree.git_apply(&tree.run(&["fix", "--dry-run"]).never_says("\u{1b}").bytes);
        assert_eq!(tree.read(name), FIXED);
    }
}

#[test]
fn what_is_not_hcl_gets_a_message_that_names_the_cause() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let cases = [
        (utf16(&format!("\u{feff}{BROKEN}")), "UTF-16"),
        (utf16(BROKEN), "UTF-16"),
        (b"PK\x03\x04\x14\0\0\0\x08\xff".to_vec(), "binary"),
        (b"locals {\n<<<<<<< ours\n  a = 1\n=======\n  a = 2\n>>>>>>> theirs\n}\n".to_vec(), "merge conflict"),
    ];
    for (bytes, cause) in cases {
        for name in ["other.tf", "prod.tfvars", "other.tf.json"] {
            let tree = Tree::new(&[("main.tf", "locals {}\n")]);
            tree.write(name, &bytes);
            let before = tree.contents();
            tree.run(&["fix"]).exits(1).says(cause).says(name);
            assert_eq!(tree.contents(), before);
        }
    }
}

#[test]
fn characters_that_cannot_be_seen_are_named() {
    let cases = [
        ("locals {\n  a\u{a0}= 1\n}\n", "U+00A0"),
        ("locals {\r  a = 1\r}\r", "carriage return"),
        ("locals {\n  a = <<T \ntext\nT\n}\n", "a space follows"),
    ];
    for (text, cause) in cases {
        Tree::new(&[("main.tf", text)]).run(&["check"]).exits(1).says(cause);
    }
}

#[test]
fn a_finding_between_a_carriage_return_and_its_line_feed_is_shown() {
    let tree = Tree::new(&[("main.tf", "locals {\r\n  a = \"one\r\ntwo\"\r\n}\r\n")]);
    tree.run(&["check"]).exits(1).says("cannot span lines").says("main.tf:2:");
}

#[test]
fn bytes_that_the_engine_refuses_get_a_finding_that_names_the_cause() {
    let cases: [(&str, &[u8], &str); 7] = [
        ("other.tf", b"locals {\n  city = \"Z\xfcrich\"\n}\n", "other.tf:2:12: error[syntax-error]: this is not UTF-8"),
        ("prod.tfvars", b"# \xe9\nv = <<E\n\xe9\nE\n", "prod.tfvars:3:1: error[syntax-error]: this is not UTF-8"),
        (
            "other.tf.json",
            b"\xef\xbb\xbf{}",
            "other.tf.json:1:1: error[syntax-error]: the file starts with a byte order",
        ),
        ("prod.tfvars.json", b"\xef\xbb\xbf{\"v\": 1}", "byte order mark"),
        ("data.json", b"\xef\xbb\xbf{}", "`jsondecode` takes no byte order mark"),
        ("data.json", b"\"\xe9\"", "`file` takes only UTF-8"),
        ("note.tftpl", b"\xe9", "`templatefile` takes only UTF-8"),
    ];
    let main = "variable \"v\" {\n  default = 1\n}\nlocals {\n  data = jsondecode(file(\"data.json\"))\n  \
                note = templatefile(\"${path.module}/note.tftpl\", {})\n}\n";
    for (name, bytes, cause) in cases {
        let tree = Tree::new(&[("main.tf", main), ("data.json", "{}"), ("note.tftpl", "x")]);
        tree.write("fine.tf", b"# Z\xfcrich\nlocals {\n  last = \"\xf4\x8f\xbc\x81\"\n}\n");
        tree.write("fine.tf.json", b"{\"locals\": {\"town\": \"Z\xfcrich\"}}");
        tree.run(&["check"]).exits(0);
        tree.write(name, bytes);
        tree.run(&["check", "--format", "concise"]).exits(1).says(cause);
    }
}

#[test]
fn a_byte_order_mark_before_json_is_removed() {
    let tree =
        Tree::new(&[("main.tf", "variable \"v\" {}\n"), ("terraform.tfvars.json", "\u{feff}{\r\n  \"v\": 1\r\n}\r\n")]);
    tree.run(&["fix"]).exits(0);
    assert_eq!(tree.read("terraform.tfvars.json"), "{\r\n  \"v\": 1\r\n}\r\n");
}
