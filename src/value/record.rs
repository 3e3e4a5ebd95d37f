//! The attributes of a resource or nested block, as its provider's schema lists them.
//!
//! To conversion and unification a record is an object of which nothing is known: the provider in use may have other
//! attributes than the schema, and some schemas are far too large to walk. Only reading an attribute looks inside.

use std::sync::Arc;

use super::types::Mapping;
use super::{Name, Type};

#[derive(Debug)]
pub struct Record {
    /// Sorted by name.
    members: Box<[Member]>,
    /// Whether the provider in use surely has no others.
    pub is_complete: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub name: Name,
    pub ty: Type,
    pub is_sensitive: bool,
    /// Whether it is a list or set that holds one block at most.
    pub is_single: bool,
}

impl Record {
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    pub fn member(&self, name: &str) -> Option<&Member> {
        self.members.binary_search_by(|member| super::by_name(&member.name, name)).ok().map(|at| &self.members[at])
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.members.iter().map(|member| member.name.as_str())
    }

    /// Whether the two have equal members. Nested records are compared as themselves, so this looks one level deep.
    pub fn is_twin_of(&self, other: &Self) -> bool {
        self.members == other.members
    }
}

/// A schema is decoded once, so two records are the same only if they are one.
impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Type {
    pub fn of_record(mut members: Vec<Member>, is_complete: bool) -> Self {
        members.sort_by(|a, b| a.name.cmp(&b.name));
        let record = Some(Arc::new(Record { members: members.into(), is_complete }));
        Self::Mapping(Arc::new(Mapping { element: Self::Unknown, record }))
    }

    pub fn record(&self) -> Option<&Record> {
        if let Self::Mapping(mapping) = self { mapping.record.as_deref() } else { None }
    }

    /// The type of an attribute that an object or record is known to have.
    pub fn attribute(&self, name: &str) -> Option<&Self> {
        match self.record() {
            Some(record) => record.member(name).map(|member| &member.ty),
            None => self.field(name).map(|field| &field.ty),
        }
    }
}
