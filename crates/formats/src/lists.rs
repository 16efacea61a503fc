//! Nested lists of numbers, as an array.

use std::fmt;

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, SeqAccess, Visitor};
use table::{AXES, Array, ENTRIES};

pub struct Lists(pub Array);

impl<'de> Deserialize<'de> for Lists {
    fn deserialize<D: Deserializer<'de>>(lists: D) -> Result<Self, D::Error> {
        let mut reader = Flattener::default();
        (&mut reader).deserialize(lists)?;
        let shape = Vec::from_iter(reader.lengths.into_iter().flatten());
        Ok(Self(Array::new(&shape, reader.values)))
    }
}

/// Reads nested lists straight into one vector, so that a large table is never held as a tree.
#[derive(Default)]
struct Flattener {
    values: Vec<f64>,
    /// Each axis's length, known once its first list has ended.
    lengths: Vec<Option<usize>>,
    position: Vec<usize>,
}

impl Flattener {
    fn fault<E: de::Error>(&self, fault: impl fmt::Display) -> E {
        let place: String = self.position.iter().map(|i| format!("[{i}]")).collect();
        E::custom(format!("{} {fault}", if place.is_empty() { "it" } else { &place }))
    }
}

impl<'de> DeserializeSeed<'de> for &mut Flattener {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, entry: D) -> Result<(), D::Error> {
        entry.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Flattener {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a number or a list")?;
        if !self.position.is_empty() {
            write!(f, " at {:?}", self.position)?;
        }
        Ok(())
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<(), E> {
        if self.position.len() != self.lengths.len() {
            return Err(self.fault("is a number, where the entries before it are lists"));
        }
        if self.values.len() == ENTRIES {
            return Err(self.fault(format!("is past the limit of {ENTRIES} numbers")));
        }
        self.values.push(value);
        Ok(())
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<(), E> {
        self.visit_f64(value as f64)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<(), E> {
        self.visit_f64(value as f64)
    }

    /// JSON has no infinity or NaN, so they come as text.
    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        match text.parse::<f64>() {
            Ok(value) if !value.is_finite() => self.visit_f64(value),
            _ => Err(E::invalid_type(de::Unexpected::Str(text), &self)),
        }
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.visit_f64(f64::NAN)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let axis = self.position.len();
        if axis == self.lengths.len() {
            if !self.values.is_empty() {
                return Err(self.fault("is a list, where the entries before it are numbers"));
            }
            if axis == AXES {
                return Err(
                    self.fault(format!("is nested too deep: a table has at most {AXES} axes"))
                );
            }
            self.lengths.push(None);
        }
        self.position.push(0);
        while list.next_element_seed(&mut *self)?.is_some() {
            self.position[axis] += 1;
        }
        let found = self.position[axis];
        self.position.pop();
        match *self.lengths[axis].get_or_insert(found) {
            length if length == found => Ok(()),
            length => Err(self.fault(format!("has {found} entries, where the first has {length}"))),
        }
    }
}
