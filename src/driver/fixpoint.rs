//! The loop that serves every command: find, vet, choose, splice, until nothing is accepted.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::attempt::Candidate;
use super::claims::Claims;
use super::find::{Detection, findings};
use super::guard::{Harm, State, Trial};
use super::one_pass::OnePass;
use super::passed_over::PassedOver;
use super::present::{Presenter, changes, report};
use super::result::{AppliedFix, FixOutcome, Safety, Severity, Skip, Stopped};
use super::verdict::{Choice, Dropped, Verdict};
use super::vet::Vetting;
use super::{Answer, Chooser, Settings, evaluate, scripts};
use crate::edit::{Evidence, Fix, Script};
use crate::eval::Evaluation;
use crate::project::Project;
use crate::rule::Causality;
use crate::source::FileId;

const MAX_ROUNDS: usize = 1000;
/// How many rounds a rewriting rule may go on without its findings becoming fewer.
const MAX_IDLE_ROUNDS: usize = 12;
/// And how many with their number rising, which soon doubles the code in each. A hole that is used twice explains one.
const MAX_GROWING_ROUNDS: usize = 1;

/// Fixes a project in memory. A dry run and a real one are this same call.
pub fn fix(project: Project, settings: &Settings, chooser: Chooser<'_>) -> Result<FixOutcome, Stopped> {
    let mut baseline = evaluate(project);
    let mut run = Run {
        settings,
        chooser,
        applied: Vec::new(),
        scripts: Vec::new(),
        pass: OnePass::default(),
        declined: PassedOver::default(),
        postponed: PassedOver::default(),
        has_quit: false,
        progress: FxHashMap::default(),
    };
    let mut latest: Option<Evaluation> = None;
    let mut states = FxHashSet::default();
    loop {
        let current = latest.as_mut().unwrap_or(&mut baseline);
        let found = run.pass.eligible(findings(current, settings));
        current.forget_samples();
        let state = State::new(&baseline, latest.as_ref().unwrap_or(&baseline));
        let mut vetting = Vetting::new(&state, &found);
        let Some((trial, first)) = run.round(&state, &found, &mut vetting)? else {
            let skip = |found: &Detection, verdict: &Verdict| {
                Some(if run.declined.has(found) || (run.has_quit && !verdict.options.is_empty()) {
                    Skip::Declined
                } else {
                    verdict.skip()
                })
            };
            let remaining = report(vetting, &state, settings, &found, skip);
            return Ok(FixOutcome {
                applied: run.applied,
                remaining,
                changes: [changes(&baseline.project, &state.current.project), scripts::files(&run.scripts)].concat(),
                project: state.current.project.clone(),
            });
        };
        let edited = changes(&baseline.project, &trial.evaluation.project);
        let is_swollen = edited.iter().any(|change| change.new.len() > change.old.len() * 20 + (4 << 20));
        let fingerprint = FxBuildHasher.hash_one(edited.iter().map(|change| &change.new).collect::<Vec<_>>());
        if edited.is_empty() || is_swollen || !states.insert(fingerprint) || states.len() > MAX_ROUNDS {
            return Err(unsettled(&state, first));
        }
        run.declined.follow(&trial.map, |_| true);
        let project = &state.current.project;
        let is_unchanged = |file: FileId| {
            let after = &trial.evaluation.project;
            std::ptr::eq(project.document(file), after.document(file))
                && project.users(file).iter().all(|module| std::ptr::eq(project.module(*module), after.module(*module)))
        };
        run.postponed.follow(&trial.map, |file| first.cause.is_none() || is_unchanged(file));
        run.pass.follow(&trial);
        drop(vetting);
        latest = Some(trial.evaluation);
    }
}

struct Run<'a, 'c> {
    settings: &'a Settings,
    chooser: Chooser<'c>,
    applied: Vec<AppliedFix>,
    scripts: Vec<Script>,
    pass: OnePass,
    declined: PassedOver,
    /// The guard has refused their fixes, and nothing in their modules has been repaired since. They are tried last.
    postponed: PassedOver,
    has_quit: bool,
    /// By rule.
    progress: FxHashMap<String, Convergence>,
}

/// How near a rewriting rule has come to having nothing left to do.
struct Convergence {
    fewest_findings: usize,
    rounds_since: usize,
    last_findings: usize,
    /// How many rounds in a row have left it more to do.
    growing_rounds: usize,
}

impl Run<'_, '_> {
    /// Applies one set of fixes that go together. Gives the new state and the first finding mended.
    fn round<'f>(
        &mut self,
        state: &State<'_>,
        found: &'f [Detection],
        vetting: &mut Vetting<'_>,
    ) -> Result<Option<(Trial, &'f Detection)>, Stopped> {
        let eligible = (0..found.len()).filter(|&index| self.may_fix(&found[index]));
        let (mut last, mut waiting): (Vec<usize>, Vec<usize>) =
            eligible.partition(|&index| self.postponed.has(&found[index]));
        while !self.has_quit {
            if waiting.is_empty() {
                waiting = std::mem::take(&mut last);
            }
            let batch = next_batch(found, &mut waiting, matches!(self.chooser, Chooser::Ask(_)));
            if batch.is_empty() {
                break;
            }
            vetting.run(&batch);
            let mut chosen = self.choose(state, found, vetting, &batch, waiting.len())?;
            while !chosen.is_empty() {
                if let Some(trial) = together(state, vetting, &chosen) {
                    self.record(state, found, vetting, &chosen)?;
                    return Ok(Some((trial, &found[chosen[0].finding])));
                }
                // Each passed on its own, so the rest can wait for a later round.
                chosen.truncate(chosen.len() / 2);
            }
        }
        Ok(None)
    }

    fn may_fix(&self, found: &Detection) -> bool {
        let is_allowed = |fix: &Fix| match self.chooser {
            Chooser::SafeOnly => fix.evidence != Evidence::Guess && fix.risk.is_none(),
            Chooser::AlsoUnsafe => fix.evidence != Evidence::Guess,
            Chooser::Ask(_) => true,
        };
        found.finding.fixes.iter().any(is_allowed) && !self.declined.has(found)
    }

    fn choose(
        &mut self,
        state: &State<'_>,
        found: &[Detection],
        vetting: &Vetting<'_>,
        batch: &[usize],
        waiting: usize,
    ) -> Result<Vec<Candidate>, Stopped> {
        let presenter = Presenter::new(state.current, self.settings);
        let mut claims = Claims::default();
        let mut chosen = Vec::new();
        for (position, &finding) in batch.iter().enumerate() {
            let (one, verdict) = (&found[finding], vetting.verdict(finding));
            if matches!(verdict.dropped, Some(Dropped::Harmful(Harm::TooLarge)))
                && self.progress.contains_key(&*one.rule.name)
            {
                return Err(unsettled(state, one));
            }
            let is_refused = match self.chooser {
                Chooser::SafeOnly => verdict.options.first().is_none_or(|option| option.safety != Safety::Safe),
                Chooser::AlsoUnsafe => verdict.options.first().is_none_or(|option| option.safety == Safety::Manual),
                Chooser::Ask(_) => false,
            };
            if is_refused {
                self.postponed.insert(one);
                continue;
            }
            let Some(preferred) = verdict.options.first() else { continue };
            let fix_of = |option: &Choice| vetting.fix(Candidate { finding, fix: option.fix });
            let option = match &mut self.chooser {
                Chooser::SafeOnly | Chooser::AlsoUnsafe => Some(preferred),
                Chooser::Ask(prompt) if verdict.options.iter().all(|option| claims.allows(fix_of(option))) => {
                    let preview = |at: usize| {
                        verdict.options.get(at).map_or_else(Vec::new, |option| presenter.preview(fix_of(option)))
                    };
                    match prompt.ask(&presenter.finding(one, &verdict), batch.len() - position + waiting, &preview) {
                        Answer::Accept(at) => verdict.options.get(at),
                        Answer::Decline => {
                            self.declined.insert(one);
                            None
                        }
                        Answer::Quit => {
                            self.has_quit = true;
                            break;
                        }
                        Answer::Abort => return Err(Stopped::Aborted),
                    }
                }
                Chooser::Ask(_) => None,
            };
            if let Some(option) = option
                && claims.take(fix_of(option))
            {
                chosen.push(Candidate { finding, fix: option.fix });
            }
        }
        Ok(chosen)
    }

    fn record(
        &mut self,
        state: &State<'_>,
        found: &[Detection],
        vetting: &Vetting<'_>,
        chosen: &[Candidate],
    ) -> Result<(), Stopped> {
        let presenter = Presenter::new(state.current, self.settings);
        let mut counted = FxHashSet::default();
        for &candidate in chosen {
            let (one, verdict) = (&found[candidate.finding], vetting.verdict(candidate.finding));
            let finding = presenter.finding(one, &verdict);
            if let Some(taken) = verdict.options.iter().position(|option| option.fix == candidate.fix) {
                let (fix, made_at) = (finding.fixes[taken].clone(), vetting.fix(candidate).made_at);
                self.applied.push(AppliedFix { finding, fix, made_at });
                self.pass.strike(one);
                self.scripts.extend(vetting.fix(candidate).scripts.iter().cloned());
            }
            // Faults may hide behind one another to any depth, but a rewrite has no such excuse.
            if one.cause.is_none() && counted.insert(&one.rule.name) && self.is_stuck(found, &one.rule.name) {
                return Err(unsettled(state, one));
            }
        }
        Ok(())
    }

    /// Counts a round in which a rule had a fix applied.
    fn is_stuck(&mut self, found: &[Detection], rule: &str) -> bool {
        let findings = found.iter().filter(|other| other.rule.name == rule).count();
        let start =
            Convergence { fewest_findings: usize::MAX, rounds_since: 0, last_findings: usize::MAX, growing_rounds: 0 };
        let progress = self.progress.entry(rule.to_owned()).or_insert(start);
        progress.rounds_since = if findings < progress.fewest_findings { 0 } else { progress.rounds_since + 1 };
        progress.growing_rounds = if findings > progress.last_findings { progress.growing_rounds + 1 } else { 0 };
        (progress.fewest_findings, progress.last_findings) = (progress.fewest_findings.min(findings), findings);
        progress.rounds_since > MAX_IDLE_ROUNDS || progress.growing_rounds > MAX_GROWING_ROUNDS
    }
}

/// Takes findings of the most urgent kind whose preferred fixes go together. The others would be vetted in vain.
fn next_batch(found: &[Detection], waiting: &mut Vec<usize>, is_asking: bool) -> Vec<usize> {
    let urgency = |index: usize| {
        // A person may stop at any question, and so is asked about errors first.
        let severity = if is_asking { Some(Severity::from(found[index].rule.group)) } else { None };
        (Reverse(severity), found[index].finding.causality != Causality::Cause, found[index].cause.is_none())
    };
    let most = waiting.iter().map(|&index| urgency(index)).min();
    let mut claims = Claims::default();
    // Where the code shows that a declaration is wrong, no value is made to suit it.
    let urgent = waiting.iter().filter(|index| Some(urgency(**index)) == most);
    for fix in urgent.filter_map(|index| found[*index].finding.fixes.first()) {
        if fix.evidence == Evidence::Evident && !fix.touches.is_empty() {
            claims.take(fix);
        }
    }
    let goes = |index: &mut usize| {
        Some(urgency(*index)) == most && found[*index].finding.fixes.first().is_none_or(|fix| claims.take(fix))
    };
    waiting.extract_if(.., goes).collect()
}

/// The trial of all the chosen fixes at once, if they keep together what each promised alone.
fn together(state: &State<'_>, vetting: &mut Vetting<'_>, chosen: &[Candidate]) -> Option<Trial> {
    if let Some(trial) = vetting.take_trial(chosen) {
        return Some(trial);
    }
    let fixes: Vec<&Fix> = chosen.iter().map(|candidate| vetting.fix(*candidate)).collect();
    let trial = state.try_fixes(&fixes).ok()?;
    let is_risky = |candidate: &Candidate| {
        let options = vetting.verdict(candidate.finding).options;
        options.iter().any(|option| option.fix == candidate.fix && option.risk.is_some())
    };
    // Each has been held to its own ground. Together they are held to the one that claims most.
    let ground = fixes.iter().map(|fix| fix.ground).max()?;
    if !chosen.iter().any(is_risky) && state.objection(&trial, &fixes, ground, &vetting.causes(chosen)).is_some() {
        return None;
    }
    Some(trial)
}

fn unsettled(state: &State<'_>, found: &Detection) -> Stopped {
    let path = state.current.project.document(found.finding.span.file).source.path.clone();
    Stopped::Unsettled { rule: found.rule.name.to_string(), path }
}
