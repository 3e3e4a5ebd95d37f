//! Rules that match an expression and may replace it.

use std::sync::Arc;

use super::condition::{Condition, Grounds, Scene};
use super::definition::{Claim, Header};
use super::hole::{Fillings, Holes, is_bare_key};
use super::pattern::Pattern;
use super::reader::{Read, Reader};
use super::template::Template;
use crate::edit::{Edit, Fix};
use crate::rule::{Check, Finding, Forms};
use crate::semantic::Model;
use crate::syntax::{Block, Expr, ExprKind, Site, parse_expr};
use crate::terraform::Symbol;
use crate::value::Truth;

/// The longest replacement that the title of a fix spells out.
const MAX_TITLE_CODE: usize = 60;

/// One pattern of a rule, with what goes with it.
pub struct Case {
    pattern: Pattern,
    condition: Condition,
    replacement: Option<Template>,
    /// The replacement as a pattern, which finds what the case has written.
    result: Option<Pattern>,
    is_safe: Condition,
    is_one_pass: bool,
}

struct Match<'a> {
    case: &'a Case,
    site: Site<'a>,
    fillings: Fillings<'a>,
}

pub fn check(header: Header, cases: Vec<Case>) -> Check {
    let forms: Option<Vec<_>> = cases.iter().map(|case| case.pattern.form()).collect();
    let check = move |model: &Model<'_>, expr: &Expr| {
        if !cases.iter().any(|case| case.pattern.may_match(expr)) {
            return None;
        }
        header.requires.apply(model.project, find(model, &header, &cases, expr)?)
    };
    Check::Expr(forms.map_or(Forms::ALL, |forms| Forms::of(&forms)), Arc::new(check))
}

#[inline(never)]
fn find(model: &Model<'_>, header: &Header, cases: &[Case], expr: &Expr) -> Option<Finding> {
    let Match { case, site, fillings } = first_match(model, cases, expr)?;
    // What a wider match spells out is part of that finding.
    let covers = |parent: &Expr| {
        first_match(model, cases, parent).is_some_and(|wider| {
            wider.case.replacement.is_some() && !wider.fillings.exprs().any(|code| code.span.contains(expr.span))
        })
    };
    if site.ancestors().any(covers) {
        return None;
    }
    if site.ancestors().any(|above| case.has_written(model, above, expr)) {
        return None;
    }
    let mut finding = Finding { is_one_pass: case.is_one_pass, ..Finding::new(expr.span, &header.message) };
    let code = match case.replacement.as_ref().map(|template| template.fill(model, &fillings, expr)) {
        None => return Some(finding),
        Some(Err(misfit)) => return Some(finding.note(format!("there is no fix: {misfit}"))),
        Some(Ok(code)) => code,
    };
    let edit = replacement(model, &site, &code);
    if edit.text == model.text(expr.span).replace("\r\n", "\n") {
        return None;
    }
    let growth = size(&code).cmp(&size(model.text(expr.span)));
    // `f(X)` to `f(g(X))`: this is a result already, and would only grow. One that swaps two holes is not.
    if growth.is_gt() && case.has_written(model, expr, expr) {
        return None;
    }
    // What shrinks the code comes to an end by itself, and may as well be finished.
    finding.is_one_pass &= growth.is_ge();
    let is_short = code.len() <= MAX_TITLE_CODE && !code.contains('\n');
    let title = if is_short { format!("write `{code}`") } else { "rewrite the expression".to_owned() };
    let fix = Fix::evident(title, [edit]);
    let scene = Scene { model, site: &site, fillings: &fillings };
    let is_proven = |condition: &Condition| condition.ask(&scene, Grounds::Proof) == Truth::Yes;
    Some(finding.fix(if is_proven(&case.is_safe) {
        fix.unsafe_if(
            !is_proven(&case.condition),
            "its condition holds for the known inputs, but perhaps not for others",
        )
    } else {
        fix.unsafe_because(&header.caveat)
    }))
}

fn first_match<'a, 'p: 'a>(model: &'a Model<'p>, cases: &'a [Case], expr: &'a Expr) -> Option<Match<'a>> {
    cases.iter().find_map(|case| {
        let fillings = case.pattern.matches(model, expr)?;
        let site = model.site(expr.span)?;
        let is_code = (site.argument_kind().is_expression() || case.condition.asks_for(&site.attribute.key.name))
            && !is_bare_key(expr, model.text(expr.span))
            && !is_fragment(&site)
            && !fillings.exprs().any(|code| model.site(code.span).is_some_and(|site| is_fragment(&site)));
        let scene = Scene { model, site: &site, fillings: &fillings };
        if !is_code || case.condition.ask(&scene, Grounds::Observation) != Truth::Yes {
            return None;
        }
        Some(Match { case, site, fillings })
    })
}

/// The number of expressions in some code, parentheses aside.
fn size(code: &str) -> usize {
    parse_expr(code).map_or(0, |expr| expr.find_all(|part| !matches!(part.kind, ExprKind::Paren(_))).len())
}

/// The whole match is replaced, so that one within it waits a round: its parentheses depend on this result.
fn replacement(model: &Model<'_>, site: &Site<'_>, code: &str) -> Edit {
    // Only a heredoc's marker ends in a line break, and an attribute has its own.
    let code = if site.is_whole() { code.trim_end() } else { code };
    if extends_reference(site, code) {
        return Edit::replace(site.expr.span, format!("({code})"));
    }
    let edit = model.edit().replace(site.expr, code);
    let is_spread = edit.text != code && code.contains('\n') && !code.contains("<<");
    if is_spread { Edit::replace(edit.span, format!("(\n{code}\n)")) } else { edit }
}

/// Whether a `["name"]` after the site would join a path into a resource or module, where the engine wants a dot.
fn extends_reference(site: &Site<'_>, code: &str) -> bool {
    let steps = std::iter::successors(Some(site.with_steps().expr), |step| step.base());
    let is_named = |step: &Expr| matches!(&step.kind, ExprKind::Index(_, key) if key.as_str().is_some());
    let is_checked = |new: Expr| {
        let mut named = std::iter::successors(Some(&new), |step| step.base()).filter_map(Symbol::named_by);
        let is_local = new.root().as_name().is_some_and(|root| site.binder(root).is_some());
        !is_local && named.any(|symbol| symbol.has_instances())
    };
    steps.take_while(|step| step.span != site.expr.span).any(is_named) && parse_expr(code).is_ok_and(is_checked)
}

impl Case {
    /// Whether `whole` has the form of the replacement, and `part` is something that this spells out.
    fn has_written(&self, model: &Model<'_>, whole: &Expr, part: &Expr) -> bool {
        let Some(result) = &self.result else { return false };
        let Some(fillings) = result.matches(model, whole) else { return false };
        !fillings.exprs().any(|code| code.span.contains(part.span))
    }

    /// A rule's own `match`, or its `case` blocks. These also take the rule's `where` and `safety`.
    pub fn read_all(reader: &Reader, rule: &Block) -> Read<Vec<Self>> {
        let cases: Vec<&Block> = rule.body.blocks_of("case").collect();
        if cases.is_empty() {
            return Ok(vec![Self::read(reader, &[rule], rule)?]);
        }
        if let Some(stray) = rule.body.attribute("match").or_else(|| rule.body.attribute("replace")) {
            let message = format!("in a rule with `case` blocks, `{}` goes in each of them", stray.key.name);
            return Err(reader.error(stray.key.span, message));
        }
        let read = |case: &Block| {
            reader.labels::<0>(case)?;
            reader.allow(&case.body, &["match", "where", "replace", "safety"], &[])?;
            Self::read(reader, &[rule, case], case)
        };
        cases.into_iter().map(read).collect()
    }

    fn read(reader: &Reader, scopes: &[&Block], case: &Block) -> Read<Self> {
        let pattern = Pattern::read(reader, reader.required(case, "match")?)?;
        let holes = &pattern.holes;
        let written = |name| scopes.iter().filter_map(move |block| block.body.value(name));
        let conditions = written("where").map(|expr| Condition::read(reader, expr, holes)).collect::<Read<_>>()?;
        let is_safe = written("safety").next_back().map(|expr| read_safety(reader, expr, holes)).transpose()?;
        Ok(Self {
            condition: Condition::All(conditions),
            replacement: case.body.value("replace").map(|expr| Template::read(reader, expr, holes)).transpose()?,
            result: case.body.value("replace").and_then(|expr| Pattern::read(reader, expr).ok()),
            is_safe: is_safe.unwrap_or(Condition::Constant(false)),
            is_one_pass: false,
            pattern,
        })
    }

    pub fn one_off(pattern: &str, replacement: &str, condition: Option<&str>) -> Read<Self> {
        let (reader, expr) = Reader::expression("PATTERN", pattern)?;
        let pattern = Pattern::read(&reader, &expr)?;
        let (reader, expr) = Reader::expression("REPLACEMENT", replacement)?;
        let replacement = Some(Template::read(&reader, &expr, &pattern.holes)?);
        let result = Pattern::read(&reader, &expr).ok();
        let (reader, expr) = Reader::expression("--where", condition.unwrap_or("true"))?;
        let condition = Condition::read(&reader, &expr, &pattern.holes)?;
        Ok(Self { pattern, condition, replacement, result, is_safe: Condition::Constant(false), is_one_pass: true })
    }
}

/// `"safe"`, `"unsafe"`, or `CONDITION ? "safe" : "unsafe"`.
fn read_safety(reader: &Reader, expr: &Expr, holes: &Holes) -> Read<Condition> {
    let ExprKind::Conditional(parts) = &expr.bare().kind else {
        return Ok(Condition::Constant(Claim::read(reader, expr)? == Claim::Safe));
    };
    let condition = Condition::read(reader, &parts[0], holes)?;
    Ok(match (Claim::read(reader, &parts[1])?, Claim::read(reader, &parts[2])?) {
        (Claim::Safe, Claim::Unsafe) => condition,
        (Claim::Unsafe, Claim::Safe) => Condition::Not(Box::new(condition)),
        (both, _) => Condition::Constant(both == Claim::Safe),
    })
}

/// Whether this is only the start of a reference, such as `var` or `data.aws_ami`, and so has no value.
fn is_fragment(site: &Site<'_>) -> bool {
    let root = match &site.expr.kind {
        ExprKind::Name(name) if name != "self" => name.as_str(),
        ExprKind::Attr(base, ..) if let Some(root @ ("data" | "ephemeral" | "resource")) = base.as_name() => root,
        _ => return false,
    };
    let is_continued = site.parent().and_then(Expr::base).is_some_and(|base| base.span == site.expr.span);
    is_continued && site.binder(root).is_none()
}
