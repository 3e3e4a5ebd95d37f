//! The singular and the plural of a name.

const IRREGULAR: [(&str, &str); 3] = [("child", "children"), ("person", "people"), ("index", "indices")];

/// The plural of an English name, which may be one already.
pub fn plural(name: &str) -> String {
    let name = singular(name);
    for (one, many) in IRREGULAR {
        if let Some(stem) = name.strip_suffix(one) {
            return format!("{stem}{many}");
        }
    }
    match name.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if name.ends_with(['s', 'x']) || name.ends_with("ch") || name.ends_with("sh") => format!("{name}es"),
        _ => format!("{name}s"),
    }
}

/// The singular of a plural English name; any other name unchanged.
pub fn singular(name: &str) -> String {
    let name = ["_list", "_set", "_map"].iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name);
    let ends_with = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    for (one, many) in IRREGULAR {
        if let Some(stem) = name.strip_suffix(many) {
            return format!("{stem}{one}");
        }
    }
    match name.strip_suffix("ies") {
        Some(stem) => format!("{stem}y"),
        None if ends_with(&["elves", "alves"]) => format!("{}f", &name[..name.len() - 3]),
        None if ends_with(&["sses", "xes", "tches", "nches", "shes", "aliases", "statuses"]) => {
            name[..name.len() - 2].to_owned()
        }
        None if ends_with(&["ss", "us", "dns", "alias"]) => name.to_owned(),
        None => name.strip_suffix('s').unwrap_or(name).to_owned(),
    }
}
