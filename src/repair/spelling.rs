//! Near misses among names.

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

/// The one candidate that `name` is so close to that it is surely a slip for it.
pub fn misspelling_of<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let digits = |text: &str| text.chars().filter(char::is_ascii_digit).collect::<String>();
    // `ipv4` and `ipv6`, or `min_size` and `max_size`, are close and yet different things.
    let opposites = [
        ["min", "max"],
        ["in", "out"],
        ["src", "dst"],
        ["ro", "rw"],
        ["get", "set"],
        ["ingress", "egress"],
        ["enable", "disable"],
        ["tcp", "udp"],
        ["http", "https"],
    ];
    let is_opposite = |other: &str| {
        let mut pairs = name.split('_').zip(other.split('_'));
        pairs.any(|(a, b)| {
            a != b
                && ((a.len() == 1 && b.len() == 1)
                    || opposites.iter().any(|pair| pair.contains(&a) && pair.contains(&b)))
        })
    };
    nearest(name, candidates).filter(|other| {
        let limit = match name.len().max(other.len()) {
            0..=3 => 0,
            4..=6 => 1,
            _ => 2,
        };
        distance(name, other, limit).is_some() && digits(name) == digits(other) && !is_opposite(other)
    })
}

/// The edit distance, if within `limit`. Case and separators do not count.
fn distance(a: &str, b: &str, limit: usize) -> Option<usize> {
    if a.len().max(b.len()) > 100 || a.len().abs_diff(b.len()) > limit + 4 {
        return None;
    }
    let plain = |name: &str| name.replace(['_', '-'], "").to_lowercase();
    Some(strsim::damerau_levenshtein(&plain(a), &plain(b))).filter(|distance| *distance <= limit)
}
