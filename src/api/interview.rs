//! Puts the questions of a fixing run in order across its units, the gravest first, and takes answers back.
//!
//! The fix loop cannot be suspended or run backwards, but it is deterministic. So a unit is broken off where another
//! has a graver question, or an answer is withdrawn, and later run again from its start with the answers that stand.

use std::cmp::Reverse;
use std::path::PathBuf;

use rustc_hash::FxHashMap;

use super::plan::Plan;
use super::workspace::{Batch, Prepared, Workspace};
use crate::disk::Unit;
use crate::driver::result::{Change, Finding, Safety, Severity};
use crate::driver::{Answer, Chooser, Prompt};
use crate::source::Position;

/// Whoever answers.
pub trait Respondent: Send {
    fn reply(&mut self, question: &Question<'_>) -> Reply;
}

pub struct Question<'a> {
    pub finding: &'a Finding,
    /// The changes that one of the finding's fixes would make.
    pub preview: &'a dyn Fn(usize) -> Vec<Change>,
    /// From 1.
    pub number: usize,
    /// As far as is known: a fix may settle other findings, or uncover some.
    pub total: usize,
    pub can_undo: bool,
}

#[derive(Clone, Copy)]
pub enum Reply {
    /// Apply the fix at this position.
    Accept(usize),
    /// The same, and the rule's later fixes that are no less safe.
    AcceptRule(usize),
    Decline,
    DeclineRule,
    /// Withdraw the last reply, with all that followed from it.
    Undo,
    Quit,
    Abort,
}

impl Workspace {
    /// Asks about every unit before any is written. `None` if the respondent aborted.
    pub(crate) fn interview(&self, respondent: &mut dyn Respondent) -> Option<Plan<'_>> {
        let units = &self.survey.units;
        let begun = self.workers.each(units, |unit| self.begin(unit));
        let subjects = begun.into_iter().map(|subject| subject.unwrap_or_else(|error| Batch::failed(error).into()));
        let mut interview = Interview { subjects: subjects.collect(), log: Log::default() };
        let mut next = interview.most_pressing();
        while let Some(position) = next {
            match interview.resume(self, position, respondent) {
                Some(Break::Abort) => return None,
                Some(Break::Quit) => break,
                Some(Break::Undo) => next = interview.undo(),
                Some(Break::Pause) | None => next = interview.most_pressing(),
            }
        }
        let Interview { subjects, log } = interview;
        let batches = subjects.into_iter().zip(units).enumerate();
        let batches = batches.map(|(position, (subject, unit))| self.conclude(unit, subject, log.replay(position)));
        Some(Plan::new(self, batches))
    }

    /// A unit that still has questions is run once more, for the fixes that were accepted before the respondent quit.
    fn conclude(&self, unit: &Unit, subject: Subject, replay: Replay) -> Batch {
        if let State::Done(batch) = subject.state {
            return *batch;
        }
        let Some(prepared) = subject.prepared else { return Batch::default() };
        let mut prompt = Quitting(replay);
        match self.workers.one(unit, || self.fix_prepared(&prepared, &self.selection, Chooser::Ask(&mut prompt))) {
            Ok(batch) => batch.unwrap_or_default(),
            Err(error) => Batch::failed(error),
        }
    }

    /// Runs a unit up to its first question.
    fn begin(&self, unit: &Unit) -> Subject {
        let prepared = match self.prepare(unit, &self.selection) {
            Ok(prepared) => prepared,
            Err(error) => return Batch::failed(error).into(),
        };
        let mut peek = Peek(None);
        match (self.fix_prepared(&prepared, &self.selection, Chooser::Ask(&mut peek)), peek.0) {
            (None, Some(next)) => Subject { prepared: Some(prepared), state: State::Waiting(next) },
            (batch, _) => batch.unwrap_or_default().into(),
        }
    }
}

struct Interview {
    /// By unit.
    subjects: Vec<Subject>,
    log: Log,
}

struct Subject {
    /// Kept for a unit that has questions, so that each run of it starts from the same texts.
    prepared: Option<Prepared>,
    state: State,
}

enum State {
    Waiting(Pending),
    Done(Box<Batch>),
}

/// What a unit has still to ask.
#[derive(Clone, Copy)]
struct Pending {
    /// Of its next question.
    severity: Severity,
    count: usize,
}

/// Why a unit's run was broken off.
#[derive(Clone, Copy)]
enum Break {
    /// Another unit has a graver question.
    Pause,
    Undo,
    Quit,
    Abort,
}

impl From<Batch> for Subject {
    fn from(batch: Batch) -> Self {
        Self { prepared: None, state: State::Done(Box::new(batch)) }
    }
}

impl Interview {
    fn waiting(&self) -> impl Iterator<Item = (usize, Pending)> {
        self.subjects.iter().enumerate().filter_map(|(position, subject)| match subject.state {
            State::Waiting(pending) => Some((position, pending)),
            State::Done(_) => None,
        })
    }

    fn most_pressing(&self) -> Option<usize> {
        self.waiting().min_by_key(|(_, pending)| Reverse(pending.severity)).map(|(position, _)| position)
    }

    /// Goes on with a unit until it is done or broken off.
    fn resume(&mut self, workspace: &Workspace, position: usize, respondent: &mut dyn Respondent) -> Option<Break> {
        let others: Vec<Pending> = self.waiting().filter(|(other, _)| *other != position).map(|(_, one)| one).collect();
        let mut turn = Turn {
            unit: position,
            replay: self.log.replay(position),
            log: &mut self.log,
            respondent,
            gravest_elsewhere: others.iter().map(|pending| pending.severity).max(),
            count_elsewhere: others.iter().map(|pending| pending.count).sum(),
            pending: None,
            broken_off: None,
        };
        let subject = &mut self.subjects[position];
        let run = || workspace.fix_prepared(subject.prepared.as_ref()?, &workspace.selection, Chooser::Ask(&mut turn));
        let result = workspace.workers.one(&workspace.survey.units[position], run);
        subject.state = match (result, turn.pending) {
            (Ok(None), Some(pending)) => State::Waiting(pending),
            (Ok(batch), _) => State::Done(Box::new(batch.unwrap_or_default())),
            (Err(error), _) => State::Done(Box::new(Batch::failed(error))),
        };
        turn.broken_off
    }

    /// Gives the unit whose question is to be put again.
    fn undo(&mut self) -> Option<usize> {
        while let Some(step) = self.log.steps.pop() {
            self.subjects[step.unit].state = State::Waiting(step.pending);
            if let Some(standing) = step.standing_before {
                self.log.standing = standing;
                return Some(step.unit);
            }
        }
        self.most_pressing()
    }
}

/// The answers so far, in the order given.
#[derive(Default)]
struct Log {
    steps: Vec<Step>,
    /// By rule.
    standing: FxHashMap<String, Standing>,
}

struct Step {
    unit: usize,
    topic: Topic,
    answer: Answer,
    /// The unit's questions from this one on.
    pending: Pending,
    /// Present where the respondent gave the answer, and no standing one did.
    standing_before: Option<FxHashMap<String, Standing>>,
}

/// An answer for all of a rule's findings.
#[derive(Clone, Copy)]
enum Standing {
    AcceptUpTo(Safety),
    Decline,
}

/// What an answer was given to.
#[derive(Clone, PartialEq, Eq)]
struct Topic {
    rule: String,
    path: PathBuf,
    start: Position,
    fixes: Vec<String>,
}

impl Topic {
    fn of(finding: &Finding) -> Self {
        let fixes = finding.fixes.iter().map(|fix| fix.title.clone()).collect();
        Self { rule: finding.rule.clone(), path: finding.location.path.clone(), start: finding.location.start, fixes }
    }
}

impl Log {
    fn replay(&self, unit: usize) -> Replay {
        let steps = self.steps.iter().filter(|step| step.unit == unit);
        Replay(steps.map(|step| (step.topic.clone(), step.answer)).collect::<Vec<_>>().into_iter())
    }

    /// A choice between alternatives that only the author can make is never made in bulk.
    fn standing_answer(&self, finding: &Finding) -> Option<Answer> {
        match (self.standing.get(&finding.rule), &finding.fixes[..]) {
            (_, []) | (Some(Standing::Decline), _) => Some(Answer::Decline),
            (Some(Standing::AcceptUpTo(limit)), [first, others @ ..])
                if first.safety <= *limit && (first.safety != Safety::Manual || others.is_empty()) =>
            {
                Some(Answer::Accept(0))
            }
            _ => None,
        }
    }
}

/// One unit's earlier answers.
struct Replay(std::vec::IntoIter<(Topic, Answer)>);

impl Replay {
    fn next(&mut self, finding: &Finding) -> Option<Answer> {
        let (topic, answer) = self.0.next()?;
        // Should a run ever take another course, no fix is applied on the strength of an answer to another.
        Some(if topic == Topic::of(finding) { answer } else { Answer::Decline })
    }
}

/// One run of one unit.
struct Turn<'a> {
    unit: usize,
    replay: Replay,
    log: &'a mut Log,
    respondent: &'a mut dyn Respondent,
    gravest_elsewhere: Option<Severity>,
    count_elsewhere: usize,
    /// As of the latest question.
    pending: Option<Pending>,
    broken_off: Option<Break>,
}

impl Prompt for Turn<'_> {
    fn ask(&mut self, finding: &Finding, left: usize, preview: &dyn Fn(usize) -> Vec<Change>) -> Answer {
        if let Some(answer) = self.replay.next(finding) {
            return answer;
        }
        let pending = Pending { severity: finding.severity, count: left };
        self.pending = Some(pending);
        let (answer, standing_before) = match self.log.standing_answer(finding) {
            Some(answer) => (answer, None),
            None => {
                let before = self.log.standing.clone();
                match self.put(finding, pending, preview) {
                    Ok(answer) => (answer, Some(before)),
                    Err(reason) => {
                        self.broken_off = Some(reason);
                        return Answer::Abort;
                    }
                }
            }
        };
        self.log.steps.push(Step { unit: self.unit, topic: Topic::of(finding), answer, pending, standing_before });
        answer
    }
}

impl Turn<'_> {
    fn put(
        &mut self,
        finding: &Finding,
        pending: Pending,
        preview: &dyn Fn(usize) -> Vec<Change>,
    ) -> Result<Answer, Break> {
        if Some(finding.severity) < self.gravest_elsewhere {
            return Err(Break::Pause);
        }
        let answered = self.log.steps.len();
        let question = Question {
            finding,
            preview,
            number: answered + 1,
            total: answered + pending.count + self.count_elsewhere,
            can_undo: self.log.steps.iter().any(|step| step.standing_before.is_some()),
        };
        match self.respondent.reply(&question) {
            Reply::Accept(fix) => Ok(Answer::Accept(fix)),
            Reply::AcceptRule(fix) => {
                let safety = finding.fixes.get(fix).map_or(Safety::Safe, |fix| fix.safety);
                self.log.standing.insert(finding.rule.clone(), Standing::AcceptUpTo(safety));
                Ok(Answer::Accept(fix))
            }
            Reply::Decline => Ok(Answer::Decline),
            Reply::DeclineRule => {
                self.log.standing.insert(finding.rule.clone(), Standing::Decline);
                Ok(Answer::Decline)
            }
            Reply::Undo => Err(Break::Undo),
            Reply::Quit => Err(Break::Quit),
            Reply::Abort => Err(Break::Abort),
        }
    }
}

/// Notes the first question, and goes no further.
struct Peek(Option<Pending>);

impl Prompt for Peek {
    fn ask(&mut self, finding: &Finding, left: usize, _: &dyn Fn(usize) -> Vec<Change>) -> Answer {
        self.0 = Some(Pending { severity: finding.severity, count: left });
        Answer::Abort
    }
}

/// Gives the earlier answers, and then quits.
struct Quitting(Replay);

impl Prompt for Quitting {
    fn ask(&mut self, finding: &Finding, _: usize, _: &dyn Fn(usize) -> Vec<Change>) -> Answer {
        self.0.next(finding).unwrap_or(Answer::Quit)
    }
}
