//! Seeded random expressions: mostly well typed, with a null or a wrong sort here and there.

use super::grammar;

/// SplitMix64, so that a seed gives the same cases whatever the version of any library.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    pub fn percent(&mut self, chance: usize) -> bool {
        self.below(100) < chance
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

/// A loose type: a sequence may be a list or a tuple, and a map an object.
#[derive(Clone, PartialEq)]
enum Sort {
    Bool,
    Number,
    Text,
    Of(Container, Box<Sort>),
}

#[derive(Clone, Copy, PartialEq)]
enum Container {
    Sequence,
    Set,
    Map,
    /// An object whose `a` has the inner sort, and whose `b` is a string.
    Record,
}

use Container::{Map, Record, Sequence, Set};

impl Sort {
    fn within(&self, container: Container) -> Self {
        Self::Of(container, Box::new(self.clone()))
    }

    fn element(&self) -> &Self {
        if let Self::Of(_, element) = self { element } else { self }
    }
}

pub struct Generator {
    pub random: Random,
    /// If present, some operands are written as `input0`, `input1` and so on, and their texts are put here.
    pub inputs: Option<Vec<String>>,
    /// The sort of the loop variable `v`.
    bound: Option<Sort>,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self { random: Random(seed), inputs: None, bound: None }
    }

    pub fn expression(&mut self) -> String {
        let (sort, depth) = (self.sort(2), self.random.pick(&[1, 1, 2, 2, 3]));
        self.compound(&sort, depth)
    }

    /// A variable's type, and a value that is likely to fit it.
    pub fn declaration(&mut self) -> (String, String) {
        let sort = self.sort(2).within(self.random.pick(&[Sequence, Set, Map, Record, Record]));
        (self.written_type(&sort), self.literal(&sort, true))
    }

    fn sort(&mut self, depth: usize) -> Sort {
        if depth > 0 && self.random.percent(25 * depth) {
            return self.sort(depth - 1).within(self.random.pick(&[Sequence, Sequence, Set, Map, Map, Record]));
        }
        [Sort::Bool, Sort::Number, Sort::Text, Sort::Text][self.random.below(4)].clone()
    }

    fn operand(&mut self, sort: &Sort, depth: usize) -> String {
        if self.inputs.is_some() && self.random.percent(30) {
            let value = self.literal(sort, true);
            let inputs = self.inputs.get_or_insert_default();
            inputs.push(value);
            return format!("input{}", inputs.len() - 1);
        }
        match self.random.below(100) {
            0..2 => self.fill("@null", sort, 0),
            2..5 => {
                let wrong = self.sort(2);
                self.operand(&wrong, depth)
            }
            5..60 if self.bound.as_ref() == Some(sort) => "v".to_owned(),
            60..80 if self.bound.is_some() && *sort == Sort::Text => "k".to_owned(),
            chance if depth == 0 || chance % 4 == 0 => self.literal(sort, true),
            _ => self.compound(sort, depth),
        }
    }

    fn compound(&mut self, sort: &Sort, depth: usize) -> String {
        let forms = match sort {
            _ if self.random.percent(25) => grammar::ANY_SORT,
            Sort::Bool => grammar::BOOL,
            Sort::Number => grammar::NUMBER,
            Sort::Text => grammar::TEXT,
            Sort::Of(Sequence, element) if **element == Sort::Text && self.random.percent(50) => grammar::TEXTS,
            Sort::Of(Sequence, element) if **element == Sort::Number && self.random.percent(20) => grammar::NUMBERS,
            Sort::Of(Sequence, _) => grammar::SEQUENCE,
            Sort::Of(Set, _) => grammar::SET,
            Sort::Of(Map, _) => grammar::MAP,
            Sort::Of(Record, _) => grammar::RECORD,
        };
        let form = self.random.pick(forms);
        self.fill(form, sort, depth - 1)
    }

    fn fill(&mut self, form: &str, sort: &Sort, depth: usize) -> String {
        let other = if self.random.percent(50) { sort.element().clone() } else { self.sort(1) };
        let outer = self.bound.clone();
        let mut pieces = form.split('@');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let word = piece.find(|c: char| !c.is_ascii_lowercase()).unwrap_or(piece.len());
            let (hole, rest) = piece.split_at(word.max(1));
            match hole {
                "V" => self.bound = Some(other.clone()),
                "H" => text += &format!("END{depth}"),
                _ if hole.len() > 1 => {
                    let word = self.random.pick(&grammar::words(hole).split('¦').collect::<Vec<_>>());
                    text += &self.fill(word, sort, 0);
                }
                _ => {
                    let wanted = self.sort_of_hole(hole, sort, &other);
                    let operand = self.operand(&wanted, depth);
                    // `1.a` would read as a malformed number.
                    let is_ambiguous = rest.starts_with('.') && operand.ends_with(|c: char| c.is_ascii_digit());
                    text += &if is_ambiguous { format!("({operand})") } else { operand };
                }
            }
            text += rest;
        }
        self.bound = outer;
        text
    }

    fn sort_of_hole(&mut self, hole: &str, sort: &Sort, other: &Sort) -> Sort {
        let base = match hole {
            "B" => return Sort::Bool,
            "N" => return Sort::Number,
            "S" => return Sort::Text,
            "P" => return self.sort(0),
            "A" => return self.sort(2),
            "U" | "X" | "Y" | "W" => other,
            "E" | "L" | "Z" | "C" | "M" => sort.element(),
            _ => sort,
        };
        base.within(match hole {
            "l" | "L" | "X" => Sequence,
            "z" | "Z" => Set,
            "m" | "M" | "W" => Map,
            "r" => Record,
            "c" | "C" => self.random.pick(&[Sequence, Sequence, Set]),
            "Y" => self.random.pick(&[Sequence, Set, Map]),
            _ => return base.clone(),
        })
    }

    /// A value written out. A `lively` one may have typed collections, nulls and members of the wrong sort.
    fn literal(&mut self, sort: &Sort, lively: bool) -> String {
        let (container, element) = match sort {
            Sort::Bool => return self.fill("@bool", sort, 0),
            Sort::Number => return self.fill("@number", sort, 0),
            Sort::Text => return self.fill("@text", sort, 0),
            Sort::Of(container, element) => (*container, element),
        };
        let count = if container == Record {
            self.random.pick(&[1, 2, 2, 2, 3])
        } else {
            self.random.pick(&[0, 1, 1, 2, 2, 3])
        };
        let member = |position: usize| {
            let member = match self.random.below(100) {
                0..5 if lively => self.fill("@null", sort, 0),
                5..10 if lively => {
                    let wrong = self.sort(1);
                    self.literal(&wrong, lively)
                }
                _ => self.literal(if container == Record && position > 0 { &Sort::Text } else { element }, lively),
            };
            if matches!(container, Map | Record) { format!("{} = {member}", ["a", "b", "c"][position]) } else { member }
        };
        let members = (0..count).map(member).collect::<Vec<_>>().join(", ");
        match container {
            Set if lively && self.random.percent(85) => format!("toset([{members}])"),
            Sequence if lively && self.random.percent(35) => format!("tolist([{members}])"),
            Map if lively && self.random.percent(35) => format!("tomap({{ {members} }})"),
            Record if lively && self.random.percent(5) => format!("tomap({{ {members} }})"),
            Sequence | Set => format!("[{members}]"),
            Map | Record => format!("{{ {members} }}"),
        }
    }

    fn written_type(&mut self, sort: &Sort) -> String {
        let (container, element) = match sort {
            _ if self.random.percent(15) => return "any".to_owned(),
            Sort::Bool => return "bool".to_owned(),
            Sort::Number => return "number".to_owned(),
            Sort::Text => return "string".to_owned(),
            Sort::Of(container, element) => (*container, element),
        };
        match (container, self.random.below(10)) {
            (Sequence | Set, 0) => format!("tuple([{}, {}])", self.written_type(element), self.written_type(element)),
            (Sequence, 1) | (Set, 2..) => format!("set({})", self.written_type(element)),
            (Sequence | Set, _) => format!("list({})", self.written_type(element)),
            (Map, 2..) => format!("map({})", self.written_type(element)),
            (Map | Record, _) => {
                let extra = self.sort(1);
                let (a, b, d) = (self.field(element, 50), self.field(&Sort::Text, 70), self.field(&extra, 95));
                format!("object({{ a = {a}, b = {b}, d = {d} }})")
            }
        }
    }

    /// The engine refuses a whole module for one bad default, so one that does not fit is left out.
    fn field(&mut self, sort: &Sort, optional_percent: usize) -> String {
        let ty = self.written_type(sort);
        if !self.random.percent(optional_percent) {
            return ty;
        }
        let default = self.literal(sort, false);
        let fits = super::differential::convert_to(&ty, &default).is_some_and(|value| value.is_known());
        if fits && self.random.percent(60) { format!("optional({ty}, {default})") } else { format!("optional({ty})") }
    }
}
