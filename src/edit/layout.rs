//! Indents and aligns the lines that edits touched, as far as the old text was indented and aligned.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::lines::{Line, lines};
use super::span_map::Splice;

/// A line's whitespace, as widths.
#[derive(Clone, PartialEq)]
struct Spacing {
    indent: String,
    equals: usize,
    comment: usize,
}

/// The whitespace changes, in order, that make `new` look like `old`.
pub fn tidy(old: &str, old_lines: &[Line], new: &str, splices: &[Splice], unit: &str) -> Vec<(Range<usize>, String)> {
    let is_touched = |line: &Line| {
        let next = splices.partition_point(|splice| splice.new.end < line.start);
        splices.get(next).is_some_and(|splice| splice.new.start <= line.newline.start)
    };
    let all = lines(new);
    let is_leftover = |line: &&Line| line.is_blank() && !line.indent.is_empty() && is_touched(line);
    let mut changes: Vec<_> =
        all.iter().filter(is_leftover).map(|line| (line.start..line.newline.end, String::new())).collect();
    let new_lines: Vec<Line> = all.iter().filter(|line| !is_leftover(line)).cloned().collect();
    let origins: Vec<Option<usize>> = new_lines.iter().map(|line| origin(line, old_lines, splices)).collect();
    let touched: FxHashSet<usize> = all.iter().filter(|line| is_touched(line)).map(|line| line.item).collect();

    let mut spacing: Vec<Spacing> = new_lines.iter().map(|line| actual(new, line)).collect();
    let mut at = 0;
    for item in new_lines.chunk_by(|a, b| a.item == b.item) {
        let range = at..at + item.len();
        at = range.end;
        if touched.contains(&item[0].item) {
            let sources: Vec<Option<&Line>> =
                origins[range.clone()].iter().map(|origin| origin.map(|index| &old_lines[index])).collect();
            indent(old, item, &sources, unit, &mut spacing[range]);
        }
    }

    // A column is realigned only if all its old lines were aligned.
    let mut ideal: Vec<Spacing> = old_lines.iter().map(|line| actual(old, line)).collect();
    align(old, old_lines, &mut ideal, |_, _| true);
    let was_aligned = |column: Column, group: Range<usize>| {
        origins[group]
            .iter()
            .flatten()
            .all(|&index| column.width(&ideal[index]) == column.width(&actual(old, &old_lines[index])))
    };
    align(new, &new_lines, &mut spacing, was_aligned);

    for (line, wanted) in new_lines.iter().zip(spacing).filter(|(line, _)| !line.is_blank()) {
        let gaps = [(&line.equals, wanted.equals), (&line.comment, wanted.comment)];
        let gaps = gaps.into_iter().filter_map(|(gap, width)| {
            gap.clone().filter(|gap| gap.len() != width).map(|gap| (gap, " ".repeat(width)))
        });
        changes
            .extend(Some((line.indent.clone(), wanted.indent)).filter(|(range, indent)| new[range.clone()] != *indent));
        changes.extend(gaps);
        let trailing = line.content_end..line.newline.start;
        if !trailing.is_empty() && splices.binary_search_by_key(&trailing.end, |splice| splice.new.end).is_ok() {
            changes.push((trailing, String::new()));
        }
    }
    // `fmt` writes `in(` and `if(`, as it does a call.
    for start in splices.iter().filter(|splice| new[splice.new.clone()].starts_with('(')).map(|splice| splice.new.start)
    {
        let before = new[..start].strip_suffix("in ").or_else(|| new[..start].strip_suffix("if "));
        changes.extend(
            before.filter(|before| before.ends_with([' ', '{', '~'])).map(|_| (start - 1..start, String::new())),
        );
    }
    changes.sort_by_key(|(range, _)| range.start);
    changes
}

/// The indentation of the first line within a top-level bracket.
pub fn indent_unit(text: &str) -> &str {
    let opens = |line: &str| !line.starts_with([' ', '\t', '#', '/']) && line.trim_end().ends_with(['{', '[']);
    let filled = || text.lines().filter(|line| !line.trim().is_empty());
    let pairs = filled().zip(filled().skip(1)).filter(|(first, _)| opens(first));
    let mut indents = pairs.map(|(_, second)| &second[..second.len() - second.trim_start_matches([' ', '\t']).len()]);
    indents.find(|indent| !indent.is_empty()).unwrap_or("  ")
}

/// The old line that starts where this one does.
fn origin(line: &Line, old_lines: &[Line], splices: &[Splice]) -> Option<usize> {
    let at = line.indent.end;
    let next = splices.partition_point(|splice| splice.new.end <= at && splice.new.start < at);
    let old = match splices.get(next).filter(|splice| splice.new.start <= at) {
        Some(splice) if splice.new.start == at => splice.old.start,
        Some(_) => return None,
        None => splices[..next].last().map_or(at, |before| at - before.new.end + before.old.end),
    };
    old_lines.binary_search_by_key(&old, |line| line.indent.end).ok().filter(|&index| !old_lines[index].is_blank())
}

fn actual(text: &str, line: &Line) -> Spacing {
    let width = |gap: &Option<Range<usize>>| gap.as_ref().map_or(0, Range::len);
    Spacing { indent: text[line.indent.clone()].to_owned(), equals: width(&line.equals), comment: width(&line.comment) }
}

/// Indents a regular block wholly. In an irregular one only new lines are placed, by the old line above them.
fn indent(old: &str, item: &[Line], sources: &[Option<&Line>], unit: &str, spacing: &mut [Spacing]) {
    let is_regular = sources.iter().flatten().all(|source| old[source.indent.clone()] == unit.repeat(source.level));
    let (mut anchor, mut anchor_level) = ("", 0);
    for ((line, source), spacing) in item.iter().zip(sources).zip(spacing) {
        if let Some(source) = source {
            (anchor, anchor_level) = (&old[source.indent.clone()], line.level);
        }
        spacing.indent = match line.level.checked_sub(anchor_level) {
            _ if is_regular => unit.repeat(line.level),
            Some(deeper) => anchor.to_owned() + &unit.repeat(deeper),
            None => anchor[..anchor.len().saturating_sub(unit.len() * (anchor_level - line.level))].to_owned(),
        };
    }
}

#[derive(Clone, Copy)]
enum Column {
    Equals,
    Comment,
}

impl Column {
    fn width(self, spacing: &Spacing) -> usize {
        match self {
            Self::Equals => spacing.equals,
            Self::Comment => spacing.comment,
        }
    }
}

/// Lines up `=`, then trailing comments, in each run of lines that `wanted` accepts.
fn align(text: &str, lines: &[Line], spacing: &mut [Spacing], wanted: impl Fn(Column, Range<usize>) -> bool) {
    for column in [Column::Equals, Column::Comment] {
        let gap = |line: &Line| match column {
            Column::Equals => line.equals.clone(),
            Column::Comment => line.comment.clone(),
        };
        let joins = |line: &Line| gap(line).is_some() && (line.aligns || matches!(column, Column::Comment));
        let mut at = 0;
        for run in lines.chunk_by(|a, b| joins(a) && joins(b)) {
            let range = at..at + run.len();
            at = range.end;
            if gap(&run[0]).is_none() || !wanted(column, range.clone()) {
                continue;
            }
            let before_gap = |(line, spacing): (&Line, &Spacing)| {
                let end = gap(line).map_or(line.indent.end, |gap| gap.start);
                let equals = line.equals.as_ref().filter(|equals| equals.start < end);
                spacing.indent.len() + text[line.indent.end..end].chars().count() + equals.map_or(0, |_| spacing.equals)
                    - equals.map_or(0, Range::len)
            };
            let widths: Vec<usize> = run.iter().zip(&spacing[range.clone()]).map(before_gap).collect();
            let widest = widths.iter().copied().max().unwrap_or(0);
            for (spacing, width) in spacing[range].iter_mut().zip(widths) {
                match column {
                    Column::Equals => spacing.equals = widest - width + 1,
                    Column::Comment => spacing.comment = widest - width + 1,
                }
            }
        }
    }
}
