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
    let own_singular = singular(name);
    candidates.into_iter().find(|other| *other != name && (own_singular == *other || singular(other) == name))
}

/// Whether `name` has fewer words than `other` that Terraform code does not use.
pub fn is_better_spelt(name: &str, other: &str) -> bool {
    let strange = |name: &str| words(name).filter(|word| !is_word(&word.to_lowercase())).count();
    words(name).count() == words(other).count() && strange(name) < strange(other)
}

fn is_slip(written: &str, meant: &str) -> bool {
    // Modules named their outputs `this_vpc_id`, and later `vpc_id`.
    if written.strip_prefix("this_") == Some(meant) {
        return true;
    }
    if !is_comparable(written, meant, 2) {
        return false;
    }
    // Most names differ in several words, which is quicker to see than any distance.
    let mut differing = words(written).zip(words(meant)).filter(|(a, b)| !a.eq_ignore_ascii_case(b));
    let (Some((a, b)), None) = (differing.next(), differing.next()) else { return plain(written).eq(plain(meant)) };
    let Some(keys) = distance(written, meant, 2) else { return false };
    if words(written).count() != words(meant).count() {
        return keys == 0;
    }
    let (a, b) = (&a.to_lowercase(), &b.to_lowercase());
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

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_alphanumeric())
}

/// A name without its case and separators.
fn plain(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|c| !matches!(c, '_' | '-')).map(|c| c.to_ascii_lowercase())
}

fn is_comparable(a: &str, b: &str, limit: usize) -> bool {
    a.len().max(b.len()) <= 100 && a.len().abs_diff(b.len()) <= limit + 4
}

/// At least so many edits lie between two names: those that it takes to give them the same letters, in any order.
fn fewest_edits(a: &str, b: &str) -> usize {
    let mut surplus = [0i16; 64];
    plain(a).for_each(|c| surplus[c as usize % 64] += 1);
    plain(b).for_each(|c| surplus[c as usize % 64] -= 1);
    let total = |sign: i16| surplus.iter().map(|count| (count * sign).max(0)).sum::<i16>();
    total(1).max(total(-1)) as usize
}

fn is_word(word: &str) -> bool {
    /// Made by `scripts/vocabulary`.
    static WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| include_str!("vocabulary.txt").lines().collect());
    WORDS.contains(word)
}

/// The edit distance, if within `limit`. Case and separators do not count.
fn distance(a: &str, b: &str, limit: usize) -> Option<usize> {
    if !is_comparable(a, b, limit) || fewest_edits(a, b) > limit {
        return None;
    }
    // What both start with changes nothing, and is most of a name in a series.
    let shared = plain(a).zip(plain(b)).take_while(|(a, b)| a == b).count();
    let rest = |name: &str| plain(name).skip(shared).collect::<String>();
    Some(strsim::damerau_levenshtein(&rest(a), &rest(b))).filter(|distance| *distance <= limit)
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
