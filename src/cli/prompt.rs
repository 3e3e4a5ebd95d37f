//! Asks about each fix, as `git add -p` does.

use std::io::{self, IsTerminal};

use anstyle::Style;
use dialoguer::Input;
use rustc_hash::FxHashMap;

use super::terminal::say;
use crate::driver::result::{Change, Finding, Safety, Severity};
use crate::driver::{Answer, Prompt};
use crate::report::{diff, inert, offer, text};
use crate::source::Error;

const HELP: &str = "\
y - apply this fix
n - leave this finding as it is
a - apply this fix and the later ones of this rule, but still ask about any that is less safe
o - show the other alternative
q - stop, and keep the fixes accepted so far
? - show this help
Ctrl-C stops and writes nothing.
";

pub struct Dialogue {
    /// By rule: the least safe kind of fix that was accepted with `a`.
    accepted_rules: FxHashMap<String, Safety>,
    has_quit: bool,
}

impl Dialogue {
    pub fn new() -> Result<Self, Error> {
        if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
            return Err(Error::new("`--interactive` needs a terminal; use `--dry-run` to see the changes"));
        }
        Ok(Self { accepted_rules: FxHashMap::default(), has_quit: false })
    }

    /// A choice between alternatives that only the author can make is never made in bulk.
    fn has_accepted(&self, finding: &Finding) -> bool {
        let (Some(limit), [first, others @ ..]) = (self.accepted_rules.get(&finding.rule), &finding.fixes[..]) else {
            return false;
        };
        first.safety <= *limit && (first.safety != Safety::Manual || others.is_empty())
    }
}

impl Prompt for Dialogue {
    fn ask(&mut self, finding: &Finding, preview: &dyn Fn(usize) -> Vec<Change>) -> Answer {
        let count = finding.fixes.len();
        if self.has_quit {
            return Answer::Quit;
        } else if count == 0 {
            return Answer::Decline;
        } else if self.has_accepted(finding) {
            return Answer::Accept(0);
        }
        say(&format!("\n{}", text::without_fixes(finding)));
        let mut shown = 0;
        show(finding, shown, preview);
        loop {
            let question = format!("Apply this fix [y,n,a,{}q,?]", if count > 1 { "o," } else { "" });
            let Ok(reply) = Input::<String>::new().with_prompt(question).allow_empty(true).interact_text() else {
                return Answer::Abort;
            };
            match reply.trim().to_lowercase().as_str() {
                "y" | "yes" => return Answer::Accept(shown),
                "n" | "no" => return Answer::Decline,
                "a" | "all" => {
                    self.accepted_rules.insert(finding.rule.clone(), finding.fixes[shown].safety);
                    return Answer::Accept(shown);
                }
                "o" if count > 1 => {
                    shown = (shown + 1) % count;
                    show(finding, shown, preview);
                }
                "o" => say("There is no other alternative.\n"),
                "q" | "quit" => {
                    self.has_quit = true;
                    return Answer::Quit;
                }
                _ => say(HELP),
            }
        }
    }
}

fn show(finding: &Finding, index: usize, preview: &dyn Fn(usize) -> Vec<Change>) {
    let (fix, count) = (&finding.fixes[index], finding.fixes.len());
    let style = if fix.safety == Safety::Safe { Style::new().bold() } else { text::style_of(Severity::Warning) };
    let which = if count > 1 { format!(" {} of {count}", index + 1) } else { String::new() };
    say(&format!("\n{style}Fix{which}: {}{style:#}\n", inert::line(&offer(fix))));
    for change in preview(index) {
        say(&diff::styled(&diff::unified(&change)));
    }
}
