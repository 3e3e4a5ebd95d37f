//! Code actions: a finding's fixes, a comment that ignores it, the refactors at a place, and all safe fixes at once.

use std::sync::Arc;

use lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, CodeActionResponse, Diagnostic, Position, Range, Uri, WorkspaceEdit,
};
use serde::{Deserialize, Serialize};

use super::diagnostics::Places;
use super::edits::workspace_edit;
use super::ignore::suppression;
use super::requests::meet;
use super::session::Opened;
use super::{Context, Failure};
use crate::driver::result::{Change, Finding, Safety, Stopped};
use crate::driver::{self, Answer, Chooser, Prompt, Spotted};
use crate::project::Access;
use crate::refactor::{KeyOptions, Reshape};
use crate::report::offer;
use crate::source::Span;
use crate::terraform::Symbol;

const QUICK_FIX: &str = "quickfix";
const REFACTOR: &str = "refactor.rewrite";
const FIX_ALL: &str = "source.fixAll.tfmod";
pub const KINDS: [&str; 3] = [QUICK_FIX, REFACTOR, FIX_ALL];

/// Each costs evaluations, and a selection may cover a whole file.
const MAX_FINDINGS: usize = 10;

/// What "fix all" needs to be worked out later.
#[derive(Deserialize, Serialize)]
struct Deferred {
    uri: Uri,
    version: i32,
}

pub fn list(context: &mut Context<'_>, request: CodeActionParams) -> Result<Option<Vec<CodeActionResponse>>, Failure> {
    context.refresh_for_edits()?;
    let Some(opened) = context.session.opened(&request.text_document.uri) else { return Ok(None) };
    if opened.buffer.is_broken() {
        return Ok(None);
    }
    let only = request.context.only;
    let is_wanted = |kind: &str| only.as_ref().is_none_or(|only| only.iter().any(|above| covers(above, kind)));
    let mut menu = Menu { context, opened, lines: whole_lines(opened, request.range), actions: Vec::new() };
    if is_wanted(QUICK_FIX) {
        menu.add_quick_fixes()?;
    }
    if is_wanted(REFACTOR) {
        menu.add_refactors()?;
        menu.add_reshape();
    }
    // Unless it is asked for by kind, it comes only beside other actions, or every line would have one.
    if is_wanted(FIX_ALL) && (only.is_some() || !menu.actions.is_empty()) {
        menu.add_fix_all()?;
    }
    Ok(Some(menu.actions.into_iter().map(CodeActionResponse::CodeAction).collect()))
}

pub fn resolve(context: &mut Context<'_>, action: CodeAction) -> Result<CodeAction, Failure> {
    let Some(data) = &action.data else { return Ok(action) };
    let Deferred { uri, version } =
        Deferred::deserialize(data).map_err(|error| Failure::InvalidParameters(error.to_string()))?;
    context.refresh_for_edits()?;
    let opened = context.session.opened(&uri).filter(|opened| opened.buffer.version == version);
    let edit = fix_all(context, opened.ok_or(Failure::Outdated)?)?;
    Ok(CodeAction { edit: Some(edit), ..action })
}

/// Kinds form a hierarchy, in which `source` covers `source.fixAll`.
fn covers(above: &CodeActionKind, kind: &str) -> bool {
    let above = above.to_string();
    above.is_empty() || kind.strip_prefix(&above).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// A cursor anywhere on a finding's line is near enough.
fn whole_lines(Opened { buffer, file, .. }: Opened<'_>, range: Range) -> Span {
    let lines = buffer.lines();
    let start = lines.offset(Position { character: 0, ..range.start });
    Span::new(file, start..lines.offset(Position { character: u32::MAX, ..range.end }))
}

struct Menu<'a> {
    context: &'a Context<'a>,
    opened: Opened<'a>,
    lines: Span,
    actions: Vec<CodeAction>,
}

impl Menu<'_> {
    fn add_quick_fixes(&mut self) -> Result<(), Failure> {
        let (group, lines) = (self.opened.group, self.lines);
        let mut places = Places::new(group.project(), &self.context.session.buffers);
        let mut suppressions = Vec::new();
        for shown in group.shown().filter(|shown| touches(lines, shown.finding.span)).take(MAX_FINDINGS) {
            let diagnostic = places.diagnostic(shown).map(|(_, diagnostic)| diagnostic);
            let is_same =
                |exact: &Spotted<'_>| exact.finding.span == shown.finding.span && exact.rule.name == shown.rule.name;
            if let Some(exact) = group.exact().findings().find(is_same) {
                self.add_fixes(QUICK_FIX, exact, diagnostic.as_ref())?;
            }
            suppressions.extend(suppression(group.project(), shown).map(|change| (shown, change, diagnostic)));
        }
        for (shown, change, diagnostic) in suppressions {
            self.add(QUICK_FIX, format!("Ignore `{}` here", shown.rule.name), &[change], diagnostic.as_ref(), false);
        }
        Ok(())
    }

    /// Every rule of the `refactor` group is offered where it has something to change, selected or not.
    fn add_refactors(&mut self) -> Result<(), Failure> {
        let (group, lines) = (self.opened.group, self.lines);
        let module = group.project().users(self.opened.file).first();
        let Some(refactors) = module.and_then(|module| group.refactors(*module)) else { return Ok(()) };
        let is_here = |spotted: &Spotted<'_>| {
            touches(lines, spotted.finding.span)
                || spotted.finding.related.iter().any(|other| touches(lines, other.span))
        };
        refactors
            .findings()
            .filter(is_here)
            .take(MAX_FINDINGS)
            .try_for_each(|spotted| self.add_fixes(REFACTOR, spotted, None))
    }

    /// Offered on the first line of a variable's declaration, and only where it can be made whole.
    fn add_reshape(&mut self) {
        let project = &self.opened.group.exact().evaluation.project;
        let Some(module) = project.modules_configured_by(self.opened.file).next() else { return };
        let blocks = &project.document(self.opened.file).body.blocks;
        let declared = blocks.iter().find(|block| touches(self.lines, block.header()));
        let Some(variable @ Symbol::Variable(_)) = declared.and_then(|block| Symbol::declared_by(block)) else {
            return;
        };
        let Ok(reshape) = Reshape::parse(&variable.to_string(), None, KeyOptions::default()) else { return };
        match meet(self.opened, Arc::new(reshape), module) {
            Ok(met) => self.add(REFACTOR, format!("Reshape {variable} into a map"), &met.changes, None, false),
            Err(why) => self.context.client.log(why.to_string()),
        }
    }

    fn add_fix_all(&mut self) -> Result<(), Failure> {
        let Opened { buffer, group, file, .. } = self.opened;
        if !group.exact().findings().any(|spotted| spotted.finding.span.file == file && spotted.claims_safe_fix()) {
            return Ok(());
        }
        let mut action = action(FIX_ALL, "Apply all of tfmod's safe fixes for this file".to_owned());
        if self.context.client.abilities.resolves_edits {
            action.data = serde_json::to_value(Deferred { uri: buffer.uri.clone(), version: buffer.version }).ok();
        } else {
            match fix_all(self.context, self.opened) {
                Ok(edit) => action.edit = Some(edit),
                Err(Failure::Refused(_)) => return Ok(()),
                Err(failure) => return Err(failure),
            }
        }
        self.actions.push(action);
        Ok(())
    }

    fn add_fixes(&mut self, kind: &str, spotted: Spotted<'_>, diagnostic: Option<&Diagnostic>) -> Result<(), Failure> {
        if (self.context.is_stale)() {
            return Err(Failure::Outdated);
        }
        // The guard cannot vouch for a plan that depends on a file it could not read.
        if !self.opened.group.errors.is_empty() {
            return Ok(());
        }
        for (position, one) in spotted.offers().fixes.iter().enumerate() {
            let is_preferred = kind == QUICK_FIX && position == 0 && one.fix.safety == Safety::Safe;
            self.add(kind, offer(&one.fix), &one.changes, diagnostic, is_preferred);
        }
        Ok(())
    }

    fn add(
        &mut self,
        kind: &str,
        title: String,
        changes: &[Change],
        diagnostic: Option<&Diagnostic>,
        is_preferred: bool,
    ) {
        let edit = match workspace_edit(changes, &self.context.session.buffers, &self.context.client.abilities) {
            Ok(edit) => Some(edit),
            Err(why) => return self.context.client.log(format!("not offering \"{title}\": {why}")),
        };
        if !self.actions.iter().any(|other| other.edit == edit) {
            let diagnostics = diagnostic.map(|diagnostic| vec![diagnostic.clone()]);
            self.actions.push(CodeAction {
                edit,
                diagnostics,
                is_preferred: Some(is_preferred),
                ..action(kind, title)
            });
        }
    }
}

fn action(kind: &str, title: String) -> CodeAction {
    CodeAction { title, kind: Some(CodeActionKind::from(kind.to_owned())), ..CodeAction::default() }
}

fn touches(lines: Span, span: Span) -> bool {
    lines.file == span.file && lines.start <= span.end && span.start <= lines.end
}

/// Runs the fix loop on the findings in one file. Their fixes may reach others.
fn fix_all(context: &Context<'_>, Opened { group, file, .. }: Opened<'_>) -> Result<WorkspaceEdit, Failure> {
    if let Some(error) = group.errors.first() {
        return Err(Failure::Refused(error.to_string()));
    }
    let project = &group.exact().evaluation.project;
    if project.file(file).access == Access::Context {
        return Ok(WorkspaceEdit::default());
    }
    let mut safe = SafeIn { path: &project.document(file).source.path, is_stale: context.is_stale };
    match driver::fix(project.clone(), &group.settings_for(file), Chooser::Ask(&mut safe)) {
        Ok(fixed) => workspace_edit(&fixed.changes, &context.session.buffers, &context.client.abilities)
            .map_err(Failure::Refused),
        Err(Stopped::Aborted) => Err(Failure::Outdated),
        Err(stopped) => Err(Failure::Refused(stopped.to_string())),
    }
}

/// Takes the safe fixes of the findings in one file.
struct SafeIn<'a> {
    path: &'a std::path::Path,
    is_stale: &'a (dyn Fn() -> bool + Sync),
}

impl Prompt for SafeIn<'_> {
    fn ask(&mut self, finding: &Finding, _: usize, _: &dyn Fn(usize) -> Vec<Change>) -> Answer {
        if (self.is_stale)() {
            return Answer::Abort;
        }
        let is_safe = finding.fixes.first().is_some_and(|fix| fix.safety == Safety::Safe);
        if is_safe && finding.location.path == self.path { Answer::Accept(0) } else { Answer::Decline }
    }
}
