//! Near misses among names.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::inflection::singular;

/// The one candidate that is close enough to `name` to suggest.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let limit = (name.len() / 3).clamp(1, 4);
    let mut close: Vec<(usize, &str)> = candidates
        .into_iter()
        .filter(|other| *other != name)
        .filter_map(|other| Some((distance(name, other, limit)?, other)))
        .collect();
    close.sort_unstable();
    close.dedup();
    match close[..] {
        [(best, _), (second, _), ..] if best == second => None,
        _ => close.first().map(|(_, other)| *other),
    }
}

/// The one candidate that `name` is a slip of the keys for: it differs in case or separators, or by one key in one
/// word, and the two words do not both mean something. `us-east-2` is no slip for `us-west-2`, nor `id` for `ids`.
pub fn misspelling_of<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let mut slips = candidates.into_iter().filter(|other| *other != name && is_slip(name, other));
    let first = slips.next()?;
    if slips.all(|other| other == first) { Some(first) } else { None }
}

/// The candidate that is the plural of `name`, or its singular. Only a type can tell whether it is meant.
pub fn other_number<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    candidates.into_iter().find(|other| *other != name && (singular(other) == name || singular(name) == *other))
}

fn is_slip(written: &str, meant: &str) -> bool {
    // Modules named their outputs `this_vpc_id`, and later `vpc_id`.
    if written.strip_prefix("this_") == Some(meant) {
        return true;
    }
    let Some(keys) = distance(written, meant, 2) else { return false };
    let (written, meant) = (words(written), words(meant));
    let mut differing = written.iter().zip(&meant).filter(|(a, b)| a != b);
    let (Some((a, b)), None, true) = (differing.next(), differing.next(), written.len() == meant.len()) else {
        return keys == 0;
    };
    if singular(a) == singular(b) {
        // `retrys` is a slip for `retries`, and `retry` is not.
        return singular(a) != *a && singular(b) != *b;
    }
    let digits = |word: &str| word.chars().filter(char::is_ascii_digit).collect::<String>();
    if keys > 1 || digits(a) != digits(b) || (is_word(a) && is_word(b)) {
        return false;
    }
    let letters = |word: &str| word.chars().collect::<BTreeSet<char>>();
    // Letters that are swapped or doubled make no other name. Any other key may: `joan` and `john`, `sns` and `sqs`.
    let is_jumbled = letters(a) == letters(b) && a.len().min(b.len()) >= if a.len() == b.len() { 2 } else { 4 };
    is_jumbled || (a.len().max(b.len()) >= 4 && (is_word(a) || is_word(b)))
}

fn words(name: &str) -> Vec<String> {
    name.split(|c: char| !c.is_alphanumeric()).map(str::to_lowercase).collect()
}

fn is_word(word: &str) -> bool {
    /// Made by `scripts/vocabulary`.
    static WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| include_str!("vocabulary.txt").lines().collect());
    WORDS.contains(word)
}

/// The edit distance, if within `limit`. Case and separators do not count.
fn distance(a: &str, b: &str, limit: usize) -> Option<usize> {
    if a.len().max(b.len()) > 100 || a.len().abs_diff(b.len()) > limit + 4 {
        return None;
    }
    let plain = |name: &str| name.replace(['_', '-'], "").to_lowercase();
    Some(strsim::damerau_levenshtein(&plain(a), &plain(b))).filter(|distance| *distance <= limit)
}

#[cfg(test)]
mod tests {
    use super::misspelling_of;

    #[test]
    fn a_slip_makes_no_other_meaningful_name() {
        for (written, meant) in
            [("nmae", "name"), ("retension", "retention"), ("vpc_di", "vpc_id"), ("vpcId", "vpc_id")]
        {
            assert_eq!(misspelling_of(written, [meant, "other"]), Some(meant), "{written}");
        }
        let different = [
            ("us-east-2", "us-west-2"),
            ("internal_cidrs", "external_cidrs"),
            ("private-b", "private-a"),
            ("cluster_id", "cluster_ids"),
            ("rule_name", "role_name"),
            ("ipv4_cidr", "ipv6_cidr"),
            ("http_port", "https_port"),
            ("sns_arn", "sqs_arn"),
            ("marek", "marik"),
        ];
        for (written, other) in different {
            assert_eq!(misspelling_of(written, [other]), None, "{written}");
        }
    }
}
