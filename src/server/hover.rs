//! An expression's type, and its value in each environment.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use lsp_types::{Contents, Hover, HoverParams, MarkupContent, MarkupKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cursor::{Mention, cursor, declaration_at, steps_from};
use super::{Context, Failure};
use crate::eval::{self, Evaluation, Marks, Outcome, Reach, Sample};
use crate::project::{Environment, ModuleId, Project};
use crate::report::answer::SENSITIVE;
use crate::report::{inert, layout};
use crate::semantic::Model;
use crate::source::Span;
use crate::syntax::{Expr, Site, parse_expr};
use crate::terraform::Symbol;
use crate::value::Type;

const MAX_ROWS: usize = 8;
/// Names in one heading, and values under it.
const MAX_LISTED: usize = 5;
const MAX_WIDTH: usize = 500;

pub fn hover(context: &mut Context<'_>, request: HoverParams) -> Result<Option<Hover>, Failure> {
    context.refresh()?;
    let at = request.text_document_position_params;
    let Some(opened) = context.session.opened(&at.text_document.uri) else { return Ok(None) };
    if opened.buffer.is_broken() {
        return Ok(None);
    }
    let Some(evaluation) = opened.group.evaluation() else { return Ok(None) };
    let model = Model::new(evaluation);
    let Some(subject) = subject_at(&model, cursor(opened, at.position)) else { return Ok(None) };
    let Some(code) = describe(&model, &subject) else { return Ok(None) };
    let contents = if context.client.abilities.markdown {
        // No line of the code starts with a backtick, so none closes the fence.
        MarkupContent { kind: MarkupKind::Markdown, value: format!("```terraform\n{code}\n```") }
    } else {
        MarkupContent { kind: MarkupKind::PlainText, value: code }
    };
    let range = Some(opened.buffer.lines().range(subject.span.range()));
    Ok(Some(Hover { contents: Contents::MarkupContent(contents), range }))
}

struct Subject<'a> {
    module: ModuleId,
    /// What is highlighted.
    span: Span,
    source: ValueSource<'a>,
    is_hidden: bool,
}

enum ValueSource<'a> {
    Written(&'a Expr),
    /// A reference to a variable, whose declaration is no expression.
    Asked(Expr),
}

fn subject_at<'a>(model: &Model<'a>, cursor: Span) -> Option<Subject<'a>> {
    let project = model.project;
    let Some(Mention { module, symbol, name }) = declaration_at(project, cursor) else {
        let module = project.modules_configured_by(cursor.file).next()?;
        let has_values =
            |site: &Site<'a>| model.contexts(cursor).any(|one| !model.samples_in(one, site.expr.span).is_empty());
        let site = steps_from(model.site(cursor)?).find(has_values).filter(|site| !site.expr.is_constant())?;
        let is_hidden = is_hidden(project, module, site.declaration());
        return Some(Subject { module, span: site.expr.span, source: ValueSource::Written(site.expr), is_hidden });
    };
    let source = match &symbol {
        Symbol::Variable(_) => ValueSource::Asked(parse_expr(&symbol.to_string()).ok()?),
        Symbol::Local(name) => ValueSource::Written(&project.module(module).local(name)?.value),
        Symbol::Output(name) => ValueSource::Written(project.module(module).output_value(name)?),
        Symbol::Call(_) | Symbol::Resource { .. } => return None,
    };
    Some(Subject { module, span: name, source, is_hidden: is_hidden(project, module, Some(symbol)) })
}

/// Whether values may be secret although no mark says so.
fn is_hidden(project: &Project, module: ModuleId, within: Option<Symbol>) -> bool {
    let block = within.and_then(|symbol| project.module(module).block(&symbol));
    let flag = block.and_then(|block| block.body.value("sensitive"));
    // A file that does not parse may be the one that declares a variable sensitive.
    let mut unread = project.documents().iter().filter(|document| document.error.is_some());
    flag.is_some_and(|flag| flag.as_bool() != Some(false))
        || unread.any(|document| document.source.text.contains("sensitive"))
}

fn describe(model: &Model<'_>, subject: &Subject<'_>) -> Option<String> {
    let evaluation = model.evaluation;
    let (open, concrete) = evaluation.contexts(subject.module).split_first()?;
    let declared = samples(model, subject, open);
    let by_outcome: FxHashMap<*const Outcome, Vec<Sample>> =
        concrete.iter().map(|context| (Arc::as_ptr(&context.outcome), samples(model, subject, context))).collect();
    let is_secret = |sample: &Sample| subject.is_hidden || sample.marks.has(Marks::SECRET);

    // Environments with the same values share a row.
    let mut rows: IndexMap<Vec<String>, Vec<String>> = IndexMap::new();
    let mut seen = Vec::new();
    for (environment, run) in evaluation.project.environments().iter().zip(&evaluation.runs) {
        if !environment.is_planned() {
            continue;
        }
        let outcomes = instances(&run.root, subject.module);
        let here: Vec<&Sample> = outcomes.iter().filter_map(|outcome| by_outcome.get(outcome)).flatten().collect();
        let values: IndexSet<String> = here.iter().map(|sample| value(sample, is_secret(sample))).collect();
        if !values.is_empty() {
            rows.entry(values.into_iter().collect()).or_default().push(name(evaluation, environment, subject.module));
        }
        seen.extend(here);
    }
    if rows.is_empty()
        && let Some(sample) = declared.iter().find(|sample| sample.value.is_known())
    {
        rows.insert(vec![value(sample, is_secret(sample))], vec!["any inputs".to_owned()]);
    }

    // The declared type holds for every input. An object's type would give its keys away.
    let is_typed = |sample: &&Sample| !matches!(sample.value.ty(), Type::Unknown | Type::Any);
    let typed: Vec<&Sample> = declared.iter().filter(is_typed).collect();
    let typed = if typed.is_empty() { seen.into_iter().filter(is_typed).collect() } else { typed };
    let type_of = |sample: &Sample| match sample.value.ty() {
        ty @ (Type::Bool | Type::Number | Type::String) => ty.to_string(),
        _ if is_secret(sample) => SENSITIVE.to_owned(),
        ty => ty.to_string(),
    };
    let types: IndexSet<String> = typed.into_iter().map(type_of).collect();
    if types.is_empty() && rows.keys().flatten().all(|value| value == "(unknown)") {
        return None;
    }
    Some(table(types.into_iter().collect(), &rows))
}

fn samples<'a>(model: &Model<'a>, subject: &Subject<'_>, context: &'a eval::Context) -> Vec<Sample> {
    match &subject.source {
        ValueSource::Written(expr) => {
            model.samples_in(context, expr.span).iter().filter(|sample| sample.reach != Reach::Never).cloned().collect()
        }
        ValueSource::Asked(expr) => {
            let (answer, _) = model.evaluation.ask(&context.outcome, expr);
            vec![Sample { value: answer.value, marks: answer.marks, reach: Reach::Sure }]
        }
    }
}

/// The distinct instances of a module at or below a root.
fn instances(root: &Arc<Outcome>, module: ModuleId) -> Vec<*const Outcome> {
    let (mut found, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![root]);
    while let Some(outcome) = pending.pop() {
        if outcome.request.module == module {
            found.push(Arc::as_ptr(outcome));
        }
        let children = outcome.children.iter().rev().map(|child| &child.outcome);
        pending.extend(children.filter(|child| seen.insert(Arc::as_ptr(child))));
    }
    found
}

fn value(sample: &Sample, is_secret: bool) -> String {
    if is_secret {
        SENSITIVE.to_owned()
    } else if sample.marks.has(Marks::FAILED) && sample.value.is_unknown() {
        "(fails)".to_owned()
    } else if sample.marks.has(Marks::ASSUMED) && !sample.value.is_unknown() {
        format!("{} # from a default", cut(&sample.value.to_string()))
    } else {
        cut(&sample.value.to_string())
    }
}

/// With its root, where that is another module.
fn name(evaluation: &Evaluation, environment: &Environment, module: ModuleId) -> String {
    let root = inert::path(&evaluation.project.folder(environment.root).path);
    if environment.root == module || root == "." {
        return inert::line(layout::name(environment));
    }
    if environment.name.is_empty() { root } else { format!("{root}: {}", inert::line(&environment.name)) }
}

fn table(types: Vec<String>, rows: &IndexMap<Vec<String>, Vec<String>>) -> String {
    let ty = if types.is_empty() { "unknown".to_owned() } else { cut(&listed(&types, " or ", " and")) };
    let mut text = format!("type = {ty}");
    for (values, environments) in rows.iter().take(MAX_ROWS) {
        text += &format!("\n\n# {}\n{}", listed(environments, ", ", " and"), listed(values, "\n", "\n# and"));
    }
    let rest: usize = rows.values().skip(MAX_ROWS).map(Vec::len).sum();
    if rest > 0 {
        text += &format!("\n\n# and {rest} more");
    }
    text
}

fn listed(all: &[String], separator: &str, before_rest: &str) -> String {
    let first = all[..all.len().min(MAX_LISTED)].join(separator);
    if all.len() > MAX_LISTED { format!("{first}{before_rest} {} more", all.len() - MAX_LISTED) } else { first }
}

fn cut(text: &str) -> String {
    let shown = inert::line(&text[..text.floor_char_boundary(MAX_WIDTH)]);
    if text.len() > MAX_WIDTH { shown + " …" } else { shown }
}
