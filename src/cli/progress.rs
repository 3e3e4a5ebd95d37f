//! A progress bar, for runs that take long enough to need one.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::args::OutputArgs;
use crate::api::Workspace;
use crate::disk::Unit;
use crate::report::Report;

const DELAY: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

/// Runs `task` on every unit. On a terminal, a bar appears after a second.
pub fn with_progress(workspace: &Workspace, args: &OutputArgs, task: impl Fn(&Unit) -> Report + Sync) -> Report {
    if args.quiet || !io::stderr().is_terminal() {
        return workspace.each(task);
    }
    let total = workspace.survey.units.iter().map(|unit| unit.size as u64).sum();
    let bar = ProgressBar::with_draw_target(Some(total), ProgressDrawTarget::hidden());
    if let Ok(style) = ProgressStyle::with_template("{spinner} {wide_bar} {percent:>3}% {elapsed}") {
        bar.set_style(style);
    }
    let (running, ended) = mpsc::channel::<()>();
    let report = thread::scope(|scope| {
        let bar = &bar;
        scope.spawn(move || {
            let goes_on = |wait| ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            if goes_on(DELAY) {
                bar.set_draw_target(ProgressDrawTarget::stderr());
                while goes_on(TICK) {
                    bar.tick();
                }
            }
        });
        let _running = running;
        workspace.each(|unit| {
            let report = task(unit);
            bar.inc(unit.size as u64);
            report
        })
    });
    bar.finish_and_clear();
    report
}
