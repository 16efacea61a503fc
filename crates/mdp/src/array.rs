//! A rectangular array of numbers, whatever file it came from.

use std::fmt;

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, SeqAccess, Visitor};

use crate::{Result, limits, require};

/// No table has more axes than this.
const AXES: usize = 3;

/// An array in row-major order. A missing entry is NaN, and is refused only where it is used.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Array {
    pub(crate) shape: Vec<usize>,
    pub(crate) values: Vec<f64>,
}

impl Array {
    pub(crate) fn new(shape: &[usize], values: Vec<f64>) -> Self {
        debug_assert_eq!(shape.iter().product::<usize>(), values.len());
        Self { shape: shape.to_vec(), values }
    }

    pub(crate) fn from_fn(
        height: usize,
        width: usize,
        mut entry: impl FnMut(usize, usize) -> f64,
    ) -> Self {
        Self::new(
            &[height, width],
            (0..height * width).map(|k| entry(k / width, k % width)).collect(),
        )
    }

    /// Refuses a shape that no table may have, and gives its number of entries.
    pub(crate) fn check_shape(shape: &[usize]) -> Result<usize> {
        require!(shape.len() <= AXES, "it has {} axes, and no table has over {AXES}", shape.len());
        let entries = shape.iter().fold(1_usize, |count, &length| count.saturating_mul(length));
        require!(
            entries <= limits::ENTRIES,
            "its shape is {shape:?}, over the limit of {} numbers in a table",
            limits::ENTRIES
        );
        Ok(entries)
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// Every entry, the last axis changing fastest.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Whether this is a list, a single row or a single column.
    pub(crate) fn is_list(&self) -> bool {
        matches!(self.shape[..], [_] | [1, _] | [_, 1])
    }

    /// Whether this is a list or one number.
    pub(crate) fn is_flat(&self) -> bool {
        self.shape.is_empty() || self.is_list()
    }

    pub(crate) fn is_list_of(&self, length: usize) -> bool {
        self.is_list() && self.values.len() == length
    }

    /// Everything under index i of the first axis.
    pub(crate) fn row(&self, i: usize) -> &[f64] {
        let width = self.values.len() / self.shape[0];
        &self.values[i * width..][..width]
    }
}

/// Refuses an entry that is missing, infinite or absurdly large.
pub(crate) fn finite(value: f64, place: impl Fn() -> String) -> Result<f64> {
    require!(!value.is_nan(), "{} is missing or NaN; it must be a number", place());
    require!(
        value.abs() <= limits::MAGNITUDE,
        "{} is {value:e}; it must be finite, and at most {:e} in size",
        place(),
        limits::MAGNITUDE
    );
    Ok(value)
}

/// Refuses an entry that is not an index below `count`.
pub(crate) fn index(value: f64, count: usize, place: impl Fn() -> String) -> Result<usize> {
    require!(
        value >= 0.0 && value < count as f64 && value.fract() == 0.0,
        "{} is {value}; it must be a whole number from 0 to {}",
        place(),
        count - 1
    );
    Ok(value as usize)
}

impl<'de> Deserialize<'de> for Array {
    fn deserialize<D: Deserializer<'de>>(lists: D) -> std::result::Result<Self, D::Error> {
        let mut reader = Flattener::default();
        (&mut reader).deserialize(lists)?;
        Ok(Self::new(&Vec::from_iter(reader.lengths.into_iter().flatten()), reader.values))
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

    fn deserialize<D: Deserializer<'de>>(self, entry: D) -> std::result::Result<(), D::Error> {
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

    fn visit_f64<E: de::Error>(self, value: f64) -> std::result::Result<(), E> {
        if self.position.len() != self.lengths.len() {
            return Err(self.fault("is a number, where the entries before it are lists"));
        }
        if self.values.len() == limits::ENTRIES {
            return Err(self.fault(format!("is past the limit of {} numbers", limits::ENTRIES)));
        }
        self.values.push(value);
        Ok(())
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> std::result::Result<(), E> {
        self.visit_f64(value as f64)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> std::result::Result<(), E> {
        self.visit_f64(value as f64)
    }

    /// JSON has no infinity, and a reward of −∞ marks an action that cannot be taken.
    fn visit_str<E: de::Error>(self, text: &str) -> std::result::Result<(), E> {
        match text {
            "-inf" => self.visit_f64(f64::NEG_INFINITY),
            _ => Err(E::invalid_type(de::Unexpected::Str(text), &self)),
        }
    }

    fn visit_unit<E: de::Error>(self) -> std::result::Result<(), E> {
        self.visit_f64(f64::NAN)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> std::result::Result<(), A::Error> {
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
