//! Chooses the attributes that tell the objects of a list apart.

use rustc_hash::FxHashSet;

use crate::edit::{attribute_step, template_piece};
use crate::value::{Name, Shape, Type, Value};

/// The most attributes that are combined in search of a key.
const MAX_CANDIDATES: usize = 8;

/// An attribute, or several and how they are joined.
#[derive(Clone, Debug)]
pub struct Key {
    pub attributes: Vec<Name>,
    pub join: Join,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Join {
    Separator(char),
    /// `jsonencode([...])`, for parts that hold every separator.
    Json,
}

impl Join {
    /// The plainest way to join the parts of each row so that no two rows of one table collide.
    pub fn for_tables(tables: &[Vec<Vec<Name>>]) -> Option<Self> {
        let is_unique = |join: &Self| {
            tables.iter().all(|rows| {
                let mut seen = FxHashSet::default();
                rows.iter().all(|row| seen.insert(join.text(row)))
            })
        };
        ['-', '/', ':'].map(Self::Separator).into_iter().chain([Self::Json]).find(is_unique)
    }

    fn text(self, parts: &[Name]) -> String {
        let parts: Vec<&str> = parts.iter().map(Name::as_str).collect();
        match self {
            Self::Separator(separator) => parts.join(&separator.to_string()),
            Self::Json => format!("{parts:?}"),
        }
    }

    /// The expression that joins these expressions.
    pub fn code(self, parts: &[String]) -> String {
        match (self, parts) {
            (_, [only]) => only.clone(),
            (Self::Json, _) => format!("jsonencode([{}])", parts.join(", ")),
            (Self::Separator(separator), _) => {
                let piece = |part: &String| template_piece(part);
                format!("\"{}\"", parts.iter().map(piece).collect::<Vec<_>>().join(&separator.to_string()))
            }
        }
    }
}

impl Key {
    /// A key that is known, and unique within each list.
    ///
    /// With no elements to go by, it is the `element` type's name, or else all its attributes.
    pub fn choose(lists: &[&Value], element: &Type) -> Option<Self> {
        let candidates = candidates(lists, element);
        if lists.iter().all(|list| list.members().next().is_none()) {
            let count = if rank(candidates.first()?) < Rank::Other { 1 } else { candidates.len() };
            return Some(Self { attributes: candidates[..count].to_vec(), join: Join::Separator('-') });
        }
        let mut subsets: Vec<Vec<&Name>> = (1..1u32 << candidates.len())
            .map(|bits| {
                candidates.iter().enumerate().filter(|(at, _)| bits >> at & 1 == 1).map(|(_, name)| name).collect()
            })
            .collect();
        subsets.sort_by_cached_key(|subset| Weakness::of(subset, lists, candidates.len()));
        subsets.into_iter().find_map(|subset| {
            let row =
                |element: &Value| subset.iter().map(|name| element.get(name)?.to_text()).collect::<Option<Vec<_>>>();
            let tables: Vec<Vec<_>> =
                lists.iter().map(|list| list.members().map(row).collect()).collect::<Option<_>>()?;
            Some(Self { join: Join::for_tables(&tables)?, attributes: subset.into_iter().cloned().collect() })
        })
    }

    /// Whether it is the one attribute that anyone would take for the element's name.
    pub fn is_the_name(&self) -> bool {
        matches!(&self.attributes[..], [only] if rank(only) == Rank::Name)
    }

    /// The key of the element that `variable` holds.
    pub fn code(&self, variable: &str) -> String {
        self.join.code(&self.parts(variable))
    }

    pub fn parts(&self, variable: &str) -> Vec<String> {
        self.attributes.iter().map(|name| format!("{variable}{}", attribute_step(name))).collect()
    }

    /// The text that [`Self::code`] gives for an element, unless that is JSON.
    pub fn text_of(&self, element: &Value) -> Option<Name> {
        let parts: Vec<Name> =
            self.attributes.iter().map(|name| element.get(name)?.to_text()).collect::<Option<_>>()?;
        if self.join == Join::Json {
            return None;
        }
        Some(self.join.text(&parts).into())
    }

    pub fn describe(&self) -> String {
        self.attributes.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(" and ")
    }
}

/// What speaks against some attributes as a key. The least is the best, and the earlier field counts for more.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Weakness {
    /// A port or size that happens to differ today is what the next element repeats. All attributes together cannot.
    is_by_chance: bool,
    /// A number or switch is what someone will tune tomorrow.
    settings: usize,
    /// A key that starts with no name counts one part longer, so that `name` and `zone` goes before `zone` alone.
    length: usize,
    lacks_name: bool,
}

impl Weakness {
    /// `attributes` has its names first.
    fn of(attributes: &[&Name], lists: &[&Value], candidates: usize) -> Self {
        let is_text = |name: &str| {
            lists
                .iter()
                .flat_map(|list| list.members())
                .all(|row| row.get(name).is_some_and(|value| value.as_str().is_some()))
        };
        let is_setting = |name: &str| rank(name) == Rank::Other && !is_text(name);
        let settings = attributes.iter().filter(|name| is_setting(name)).count();
        let lacks_name = attributes.first().is_none_or(|first| rank(first) == Rank::Other);
        Self {
            is_by_chance: lacks_name && settings > 0 && attributes.len() < candidates,
            settings,
            length: attributes.len() + usize::from(lacks_name),
            lacks_name,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Name,
    Identifier,
    Other,
}

fn rank(attribute: &str) -> Rank {
    match attribute.to_lowercase().rsplit(['_', '-']).next() {
        _ if matches!(attribute, "name" | "key") => Rank::Name,
        Some("name" | "key" | "id" | "title" | "label" | "alias" | "username" | "hostname" | "host" | "email") => {
            Rank::Identifier
        }
        _ => Rank::Other,
    }
}

/// The attributes that every element has as a known primitive: names first, then in the order written.
pub fn candidates(lists: &[&Value], element: &Type) -> Vec<Name> {
    let elements = || lists.iter().flat_map(|list| list.members());
    let mut names: Vec<Name> = match (elements().next().and_then(Value::entries), element) {
        (Some(entries), _) => {
            let mut entries: Vec<_> = entries.iter().collect();
            entries.sort_by_key(|entry| entry.1.origin);
            entries.into_iter().map(|entry| entry.0.clone()).collect()
        }
        (None, Type::Object(fields)) => fields
            .iter()
            .filter(|field| matches!(field.ty, Type::String | Type::Number) && field.optional.is_none())
            .map(|field| field.name.clone())
            .collect(),
        _ => Vec::new(),
    };
    // A key shows in every address and log, so it must not be a credential.
    let is_credential = |name: &str| ["password", "secret", "token", "private"].iter().any(|word| name.ends_with(word));
    names.retain(|name| {
        !is_credential(name) && elements().all(|element| element.get(name).and_then(Value::to_text).is_some())
    });
    names.sort_by_key(|name| rank(name));
    names.truncate(MAX_CANDIDATES);
    names
}

/// A key for elements whose own attributes give none: each position of a tuple, or the key of a nested object.
pub fn nested_key(lists: &[&Value], variable: &str) -> Option<String> {
    let first = lists.iter().flat_map(|list| list.members()).next()?;
    if let Some(entries) = first.entries() {
        return entries.iter().filter(|entry| entry.1.shape() == Shape::Mapping).find_map(|(name, _)| {
            let part = format!("{variable}{}", attribute_step(name));
            joined(&[Column::new(lists, &part, |element| element.get(name))?])
        });
    }
    let column = |at: usize| Column::new(lists, &format!("{variable}[{at}]"), |element| element.elements()?.get(at));
    joined(&(0..first.elements()?.len()).map(column).collect::<Option<Vec<_>>>()?)
}

/// One part of a key: its code, and its text for each element of each list.
struct Column {
    code: String,
    texts: Vec<Vec<Name>>,
}

impl Column {
    /// Names what `pick` takes from an element, and `part` reads: a primitive by itself, an object by its key.
    fn new(lists: &[&Value], part: &str, pick: impl Fn(&Value) -> Option<&Value>) -> Option<Self> {
        let picked: Vec<Vec<&Value>> =
            lists.iter().map(|list| list.members().map(&pick).collect()).collect::<Option<_>>()?;
        let distinct = |values: &Vec<&Value>| {
            let mut seen = FxHashSet::default();
            Value::tuple(values.iter().copied().filter(|value| seen.insert(value.to_string())).cloned().collect())
        };
        let objects: Vec<Value> = picked.iter().map(distinct).collect();
        let key = Key::choose(&objects.iter().collect::<Vec<_>>(), &Type::Unknown);
        let text = |value: &&Value| key.as_ref().map_or_else(|| value.to_text(), |key| key.text_of(value));
        let texts = picked.iter().map(|values| values.iter().map(text).collect()).collect::<Option<_>>()?;
        Some(Self { code: key.map_or_else(|| part.to_owned(), |key| key.code(part)), texts })
    }
}

fn joined(columns: &[Column]) -> Option<String> {
    let row = |list: usize, at: usize| columns.iter().map(|column| column.texts[list][at].clone()).collect();
    let table = |(list, texts): (usize, &Vec<Name>)| (0..texts.len()).map(|at| row(list, at)).collect();
    let tables: Vec<_> = columns.first()?.texts.iter().enumerate().map(table).collect();
    Some(Join::for_tables(&tables)?.code(&columns.iter().map(|column| column.code.clone()).collect::<Vec<_>>()))
}
