//! Asks about each fix, as `git add -p` does.

use std::io::{self, IsTerminal};

use anstyle::Style;
use dialoguer::Input;

use super::terminal::say;
use crate::api::{Question, Reply, Respondent};
use crate::driver::result::{Safety, Severity};
use crate::report::{diff, inert, offer, text};
use crate::source::Error;

const HELP: &str = "\
y - apply this fix
n - leave this finding as it is
a - apply this fix and the later ones of this rule, but still ask about any that is less safe
s - skip this finding and the later ones of this rule
o - show the other alternative
u - undo the last answer, and ask that question again
q - stop, and keep the fixes accepted so far
? - show this help
Ctrl-C stops and writes nothing.
";

pub struct Dialogue {
    pub has_quit: bool,
}

impl Dialogue {
    pub fn new() -> Result<Self, Error> {
        if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
            return Err(Error::new("`--interactive` needs a terminal; use `--dry-run` to see the changes"));
        }
        Ok(Self { has_quit: false })
    }
}

impl Respondent for Dialogue {
    fn reply(&mut self, question: &Question<'_>) -> Reply {
        let count = question.finding.fixes.len();
        say(&format!("\n{}", text::without_fixes(question.finding)));
        let mut shown = 0;
        show(question, shown);
        let (other, undo) = (if count > 1 { "o," } else { "" }, if question.can_undo { "u," } else { "" });
        let prompt = format!("({} of {}) Apply this fix [y,n,a,s,{other}{undo}q,?]", question.number, question.total);
        loop {
            let Ok(reply) = Input::<String>::new().with_prompt(&prompt).allow_empty(true).interact_text() else {
                return Reply::Abort;
            };
            match reply.trim().to_lowercase().as_str() {
                "y" | "yes" => return Reply::Accept(shown),
                "n" | "no" => return Reply::Decline,
                "a" | "all" => return Reply::AcceptRule(shown),
                "s" | "skip" => return Reply::DeclineRule,
                "o" if count > 1 => {
                    shown = (shown + 1) % count;
                    show(question, shown);
                }
                "o" => say("There is no other alternative.\n"),
                "u" | "undo" if question.can_undo => return Reply::Undo,
                "u" | "undo" => say("There is no answer to undo.\n"),
                "q" | "quit" => {
                    self.has_quit = true;
                    return Reply::Quit;
                }
                _ => say(HELP),
            }
        }
    }
}

fn show(Question { finding, preview, .. }: &Question<'_>, index: usize) {
    let (fix, count) = (&finding.fixes[index], finding.fixes.len());
    let style = if fix.safety == Safety::Safe { Style::new().bold() } else { text::style_of(Severity::Warning) };
    let which = if count > 1 { format!(" {} of {count}", index + 1) } else { String::new() };
    say(&format!("\n{style}Fix{which}: {}{style:#}\n", inert::line(&offer(fix))));
    for change in preview(index) {
        say(&diff::styled(&diff::unified(&change)));
    }
}
