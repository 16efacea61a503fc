//! JSON that is parsed one level at a time.

use std::collections::BTreeSet;
use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use table::{Error, Result};

/// An object's members, each still as text. A repeated key is refused, where a map would lose one.
pub struct Object<'a>(pub Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(object: D) -> std::result::Result<Self, D::Error> {
        object.deserialize_map(Object(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Object<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object of keys and values")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> std::result::Result<Self, A::Error> {
        let mut seen = BTreeSet::new();
        while let Some((key, value)) = map.next_entry::<String, _>()? {
            if !seen.insert(key.clone()) {
                return Err(de::Error::custom(format!("the key `{key}` is given twice")));
            }
            self.0.push((key, value));
        }
        Ok(self)
    }
}

/// Parses one member. Its line numbers would count from the member, so they are left out.
pub fn parse<'a, T: Deserialize<'a>>(member: &'a RawValue, place: &str) -> Result<T> {
    serde_json::from_str(member.get()).map_err(|error| {
        let position = format!(" at line {} column {}", error.line(), error.column());
        let error = Error(error.to_string().replace(&position, ""));
        if place.is_empty() { error } else { error.within(place) }
    })
}

pub fn is_list(value: &RawValue) -> bool {
    value.get().starts_with('[')
}

pub fn is_object(value: &RawValue) -> bool {
    value.get().starts_with('{')
}
