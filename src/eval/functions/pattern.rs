//! The engines' regular expressions (RE2 syntax), rewritten for the `regex` crate and cached.
//!
//! The two dialects differ in small ways: `\d` is ASCII in one and Unicode in the other, and `[a&&b]` is an
//! intersection in only one. A pattern is therefore rewritten piece by piece, and any doubtful piece gives up.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use regex::{Regex, RegexBuilder};
use rustc_hash::FxHashMap;

use super::Refusal;
use crate::value::Name;

#[derive(Clone, Copy)]
enum Problem {
    /// The engines surely refuse the pattern.
    Invalid,
    Doubtful,
}

type Compiled = Result<Arc<Regex>, Problem>;

const MAX_CACHED: usize = 1024;
const MAX_PATTERN_BYTES: usize = 4096;
const MAX_COMPILED_BYTES: usize = 1 << 20;
/// The engines' limit on a counted repetition, nested ones multiplied.
const MAX_REPEAT: u32 = 1000;

static CACHE: LazyLock<Mutex<FxHashMap<Name, Compiled>>> = LazyLock::new(Mutex::default);

/// `None` where tfmod cannot be sure to match as the engines do.
pub fn compile(pattern: &str) -> Result<Option<Arc<Regex>>, Refusal> {
    if pattern.len() > MAX_PATTERN_BYTES {
        return Ok(None);
    }
    let cache = || CACHE.lock().unwrap_or_else(PoisonError::into_inner);
    let cached = cache().get(pattern).cloned();
    let compiled = cached.unwrap_or_else(|| {
        let compiled = rewrite(pattern).and_then(|rewritten| {
            let regex = RegexBuilder::new(&rewritten).size_limit(MAX_COMPILED_BYTES).build();
            regex.map(Arc::new).map_err(|_| Problem::Doubtful)
        });
        let mut cache = cache();
        if cache.len() >= MAX_CACHED {
            cache.clear();
        }
        cache.insert(pattern.into(), compiled.clone());
        compiled
    });
    match compiled {
        Ok(regex) => Ok(Some(regex)),
        Err(Problem::Doubtful) => Ok(None),
        Err(Problem::Invalid) => Err(Refusal::Value("needs a valid regular expression")),
    }
}

fn rewrite(pattern: &str) -> Result<String, Problem> {
    let mut rewriter = Rewriter { rest: pattern, output: String::new() };
    rewriter.alternatives(0)?;
    if rewriter.rest.is_empty() { Ok(rewriter.output) } else { Err(Problem::Invalid) }
}

struct Rewriter<'a> {
    rest: &'a str,
    output: String,
}

impl Rewriter<'_> {
    fn take(&mut self) -> Result<char, Problem> {
        let mut chars = self.rest.chars();
        let first = chars.next().ok_or(Problem::Invalid)?;
        self.rest = chars.as_str();
        Ok(first)
    }

    fn copy(&mut self, length: usize) {
        let (copied, rest) = self.rest.split_at(length);
        self.output.push_str(copied);
        self.rest = rest;
    }

    fn literal(&mut self, c: char) {
        self.output.push_str(&regex::escape(c.encode_utf8(&mut [0; 4])));
    }

    /// Rewrites up to a closing parenthesis or the end. Gives the largest product of nested repetition counts.
    fn alternatives(&mut self, depth: usize) -> Result<u32, Problem> {
        let mut largest = 1;
        while !self.rest.is_empty() && !self.rest.starts_with(')') {
            if self.rest.starts_with('|') {
                self.copy(1);
                continue;
            }
            if self.repetition()?.is_some() {
                return Err(Problem::Invalid);
            }
            let inner = self.atom(depth)?;
            let repeats = inner * self.repetition()?.unwrap_or(1);
            largest = largest.max(repeats);
            if largest > MAX_REPEAT {
                return Err(Problem::Doubtful);
            }
        }
        Ok(largest)
    }

    fn repetition(&mut self) -> Result<Option<u32>, Problem> {
        let (length, count) = if self.rest.starts_with(['*', '+', '?']) {
            (1, 1)
        } else if let Some((bounds, _)) = self.rest.strip_prefix('{').and_then(|rest| rest.split_once('}'))
            && bounds.starts_with(|c: char| c.is_ascii_digit())
        {
            let bound = |bound: &str| bound.parse::<u32>().ok().filter(|count| count.to_string() == bound);
            let counts = bounds.strip_suffix(',').filter(|min| !min.contains(',')).unwrap_or(bounds).splitn(2, ',');
            let counts: Vec<u32> = counts.map(bound).collect::<Option<_>>().ok_or(Problem::Doubtful)?;
            let count = counts.into_iter().max().filter(|count| *count <= MAX_REPEAT).ok_or(Problem::Doubtful)?;
            (bounds.len() + 2, count.max(1))
        } else {
            return Ok(None);
        };
        self.copy(length);
        self.copy(usize::from(self.rest.starts_with('?')));
        Ok(Some(count))
    }

    fn atom(&mut self, depth: usize) -> Result<u32, Problem> {
        match self.take()? {
            '(' => return self.group(depth + 1),
            '[' => self.class()?,
            '\\' if self.rest.starts_with(['b', 'B', 'A', 'z']) => {
                let assertion = self.take()?;
                self.output.push_str(&format!("(?-u:\\{assertion})"));
            }
            '\\' => _ = self.escape()?,
            c @ ('.' | '^' | '$') => self.output.push(c),
            c => self.literal(c),
        }
        Ok(1)
    }

    fn group(&mut self, depth: usize) -> Result<u32, Problem> {
        self.output.push('(');
        if ["?=", "?!", "?<=", "?<!"].iter().any(|look_around| self.rest.starts_with(look_around)) {
            return Err(Problem::Invalid);
        }
        if let Some(named) = self.rest.strip_prefix("?P<").or_else(|| self.rest.strip_prefix("?<")) {
            let after = named.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
            let after = after.strip_prefix('>').ok_or(Problem::Invalid)?;
            self.copy(self.rest.len() - after.len());
        } else if let Some(flags) = self.rest.strip_prefix('?') {
            let after = flags.trim_start_matches(['i', 'm', 's', 'U', '-']);
            let after = if after.starts_with(')') { after } else { after.strip_prefix(':').ok_or(Problem::Invalid)? };
            self.copy(self.rest.len() - after.len());
        }
        if depth > 50 {
            return Err(Problem::Doubtful);
        }
        let largest = self.alternatives(depth)?;
        let close = self.take()?;
        self.output.push(close);
        Ok(largest)
    }

    fn class(&mut self) -> Result<(), Problem> {
        self.output.push('[');
        self.copy(usize::from(self.rest.starts_with('^')));
        loop {
            let is_single = self.class_member()?;
            if is_single && self.rest.starts_with('-') && !self.rest.starts_with("-]") {
                self.copy(1);
                if !self.class_member()? {
                    return Err(Problem::Doubtful);
                }
            }
            if self.rest.starts_with(']') {
                self.copy(1);
                return Ok(());
            }
        }
    }

    /// Gives whether the member is one character, which may then begin a range.
    fn class_member(&mut self) -> Result<bool, Problem> {
        if let Some((name, _)) = self.rest.strip_prefix("[:").and_then(|rest| rest.split_once(":]")) {
            let names = "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit";
            if !names.split(' ').any(|known| known == name.strip_prefix('^').unwrap_or(name)) {
                return Err(Problem::Doubtful);
            }
            self.copy(name.len() + 4);
            return Ok(false);
        }
        match self.take()? {
            '\\' => return self.escape(),
            c => self.literal(c),
        }
        Ok(true)
    }

    /// Rewrites what follows a backslash, and gives whether it is one character.
    fn escape(&mut self) -> Result<bool, Problem> {
        let c = self.take()?;
        let members = match c {
            'd' | 'D' => "0-9",
            'w' | 'W' => "0-9A-Za-z_",
            's' | 'S' => r"\t\n\f\r ",
            'p' | 'P' => {
                let categories = ["{L}", "{Lu}", "{Ll}", "{M}", "{N}", "{Nd}", "{P}", "{S}", "{Z}", "L", "N"];
                let category = categories.iter().find(|name| self.rest.starts_with(**name)).ok_or(Problem::Doubtful)?;
                self.output.extend(['\\', c]);
                self.copy(category.len());
                return Ok(false);
            }
            'a' | 'f' | 'n' | 'r' | 't' | 'v' | 'x' => {
                let length = if c == 'x' { 2 } else { 0 };
                let digits = self.rest.get(..length).filter(|digits| digits.bytes().all(|b| b.is_ascii_hexdigit()));
                digits.ok_or(Problem::Doubtful)?;
                self.output.extend(['\\', c]);
                self.copy(length);
                return Ok(true);
            }
            _ if c.is_ascii() && !c.is_ascii_alphanumeric() => {
                self.literal(c);
                return Ok(true);
            }
            _ => return Err(Problem::Doubtful),
        };
        self.output.push_str(&format!("[{}{members}]", if c.is_ascii_uppercase() { "^" } else { "" }));
        Ok(false)
    }
}
