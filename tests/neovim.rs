//! The language server under a real editor, set up as the docs say.

use std::path::Path;
use std::{env, fs};

use crate::support::{BROKEN, FIXED, Ran, TFMOD, Tree, has};

#[test]
fn neovim_shows_fixes_hovers_and_renames() {
    if !has("nvim") {
        return;
    }
    let crlf = |text: &str| text.replace("for_each", "/* 😀 */ for_each").replace('\n', "\r\n");
    let tree = Tree::new(&[
        (".git/HEAD", ""),
        ("zones.tf", &crlf(BROKEN)),
        ("main.tf", "variable \"sizes\" {\n  type = list(number)\n}\n\noutput \"size\" {\n  value = var.sizes[1]\n}\n"),
        ("prod.tfvars", "sizes = [1, 2]\n"),
    ]);
    let project = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = fs::read_to_string(project.join("docs/editors.md")).unwrap();
    let home = Tree::new(&[("init.lua", page.split("```lua").nth(1).unwrap().split("```").next().unwrap())]);
    let inherited = env::var_os("PATH").unwrap();
    let path = Path::new(TFMOD).parent().map(Path::to_owned).into_iter().chain(env::split_paths(&inherited));
    let mut neovim = tree.command("nvim");
    neovim.env("HOME", home.root()).env("PATH", env::join_paths(path).unwrap());
    neovim.args(["--headless", "-i", "NONE", "-n", "-u"]).arg(home.path("init.lua"));
    Ran::of(neovim.arg("-l").arg(project.join("tests/neovim.lua"))).exits(0);

    let moved = "\nmoved {\n  from = terraform_data.zone\n  to   = terraform_data.area\n}\n";
    assert_eq!(tree.read("zones.tf"), crlf(&(FIXED.replace("\"zone\"", "\"area\"") + moved)));
    assert_eq!(tree.read("prod.tfvars"), "gigabytes = [1, 3]\n");
    assert!(tree.read("main.tf").contains("var.gigabytes[1]"));
}
