//! Keeps `ignore_changes` in step with the arguments that it names.

use super::action::Path;
use crate::edit::Edit;
use crate::semantic::Model;
use crate::source::Span;
use crate::syntax::{Block, Expr, ExprKind, Name};

/// An entry of `ignore_changes` that names a path or something within it.
pub struct Entry<'a> {
    pub expr: &'a Expr,
    /// The text before the name at each depth, and last the text after the path's end.
    around: Vec<&'a str>,
}

impl Entry<'_> {
    /// Adds the index that an entry needs where it reaches into a block that has become a list.
    pub fn indexed(&self) -> Option<Edit> {
        let rest = self.around.last()?;
        if !rest.strip_prefix('.')?.starts_with(char::is_alphabetic) {
            return None;
        }
        let closing = usize::from(self.expr.as_str().is_some());
        Some(Edit::before(self.expr.span.tail((rest.len() + closing) as u32), "[0]"))
    }
}

pub fn entries<'a, 'p: 'a>(model: &Model<'p>, top: &'a Block, path: &Path) -> Vec<Entry<'a>> {
    let entry = |expr: &'a Expr| {
        let text = model.text(expr.span).trim_matches('"');
        let mut names = names(text);
        let (mut around, mut rest) = (Vec::new(), "");
        for wanted in path.steps() {
            let (start, name) = names.next().filter(|(_, name)| name == wanted)?;
            around.push(&text[..start]);
            rest = &text[start + name.len()..];
        }
        around.push(rest);
        Some(Entry { expr, around })
    };
    list(top).iter().filter(|expr| !matches!(expr.kind, ExprKind::Template(_))).filter_map(entry).collect()
}

/// Renames the entries after each of `to`, or drops them if there is none. `keeps_rest`: steps below the path still apply.
pub fn edits(
    model: &Model<'_>,
    top: &Block,
    entries: &[Entry<'_>],
    from: &Path,
    to: &[Path],
    keeps_rest: bool,
) -> Vec<Edit> {
    let mut listed: Vec<String> = list(top).iter().map(|expr| model.text(expr.span).to_owned()).collect();
    let mut edits: Vec<Edit> = Vec::new();
    for entry in entries {
        let rest = if keeps_rest { entry.around.last().copied().unwrap_or_default() } else { "" };
        let is_quoted = entry.expr.as_str().is_some();
        let name = |to: &Path| {
            let shared = from.shared(to);
            let text = format!("{}{}{rest}", entry.around[shared], to.below(shared, "[0]"));
            if is_quoted { format!("\"{text}\"") } else { text }
        };
        let new: Vec<String> = to.iter().map(name).filter(|name| !listed.contains(name)).collect();
        if new.is_empty() {
            let mut removal = removal(model, top, entry.expr.span);
            removal.span.start = removal.span.start.max(edits.last().map_or(0, |previous| previous.span.end));
            edits.push(removal);
        } else {
            edits.push(Edit::replace(entry.expr.span, new.join(", ")));
        }
        listed.extend(new);
    }
    edits
}

fn list(top: &Block) -> &[Expr] {
    top.lifecycle("ignore_changes").and_then(Expr::as_tuple).unwrap_or_default()
}

/// The last entry of a line takes the comma before it along.
fn removal(model: &Model<'_>, top: &Block, entry: Span) -> Edit {
    match list(top) {
        [.., previous, last] if last.span == entry && !model.text(previous.span.until(entry)).contains('\n') => {
            Edit::delete(previous.span.after().to(entry))
        }
        _ => model.edit().remove(entry),
    }
}

/// The attribute names in `a[0].b.0.c["key"]`, with their offsets.
fn names(text: &str) -> impl Iterator<Item = (usize, Name)> {
    let steps = text.split('.').scan(0, |start, step| Some((std::mem::replace(start, *start + step.len() + 1), step)));
    let names = steps.map(|(start, step)| (start, Name::from(step.split('[').next().unwrap_or(step))));
    names.filter(|(_, name)| !name.starts_with(|c: char| c.is_ascii_digit()))
}
