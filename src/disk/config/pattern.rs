//! Paths with named parts that vary: `variables/${stage}/${stack}.tfvars`.

use std::fs;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use regex::Regex;

use crate::disk::View;
use crate::syntax::{Expr, ExprKind, Name, Part};

/// The text that each name stands for, in the order in which they were met.
pub type Bindings = IndexMap<Name, String>;

/// The pieces of each step of a path. With none, it matches the directory that it starts from.
#[derive(Default)]
pub struct Pattern(Vec<Vec<Piece>>);

enum Piece {
    Text(String),
    /// It matches within one step.
    Hole(Name),
}

pub struct Match {
    /// With links resolved.
    pub path: PathBuf,
    pub bindings: Bindings,
}

impl Pattern {
    pub fn parse(written: &Expr) -> Option<Self> {
        let mut pattern = Self(vec![Vec::new()]);
        match &written.kind {
            ExprKind::String(text) => pattern.add_text(text),
            ExprKind::Template(parts) => {
                for part in parts {
                    match part {
                        Part::Text(text) => pattern.add_text(text),
                        Part::Interpolation(name, _) => pattern.0.last_mut()?.push(Piece::Hole(name.as_name()?.into())),
                        Part::If(..) | Part::For(..) => return None,
                    }
                }
            }
            _ => return None,
        }
        Some(pattern)
    }

    fn add_text(&mut self, text: &str) {
        for (position, piece) in text.split('/').enumerate() {
            match self.0.last_mut() {
                Some(step) if position == 0 => step.push(Piece::Text(piece.to_owned())),
                _ => self.0.push(vec![Piece::Text(piece.to_owned())]),
            }
        }
    }

    /// What exists below `start`, in the order of the paths. A name that is bound already matches only its text.
    pub fn matches(&self, start: &Path, bindings: &Bindings, view: &View) -> Vec<Match> {
        let mut found = vec![Match { path: start.to_owned(), bindings: bindings.clone() }];
        for step in &self.0 {
            found = found.iter().flat_map(|above| matches_of_step(step, above, view)).collect();
        }
        found.into_iter().filter_map(|one| Some(Match { path: view.resolve(&one.path).ok()?, ..one })).collect()
    }
}

fn matches_of_step(step: &[Piece], above: &Match, view: &View) -> Vec<Match> {
    let (mut literal, mut expression, mut holes) = (String::new(), String::new(), Vec::new());
    for piece in step {
        let text = match piece {
            Piece::Text(text) => text,
            Piece::Hole(name) if let Some(text) = above.bindings.get(name) => text,
            Piece::Hole(name) => {
                holes.push(name);
                expression += "([^.].*?)";
                continue;
            }
        };
        literal += text;
        expression += &regex::escape(text);
    }
    if holes.is_empty() {
        return vec![Match { path: above.path.join(literal), bindings: above.bindings.clone() }];
    }
    let Ok(expression) = Regex::new(&format!("^{expression}$")) else { return Vec::new() };
    view.watch(&above.path);
    let entries = fs::read_dir(&above.path).into_iter().flatten().flatten();
    let mut names: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort();
    let matching = |name: &String| {
        let mut bindings = above.bindings.clone();
        for (hole, text) in holes.iter().zip(expression.captures(name)?.iter().skip(1).flatten()) {
            if bindings.entry((*hole).clone()).or_insert_with(|| text.as_str().to_owned()) != text.as_str() {
                return None;
            }
        }
        Some(Match { path: above.path.join(name), bindings })
    };
    names.iter().filter_map(matching).collect()
}
