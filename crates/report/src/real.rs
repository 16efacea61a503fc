//! Numbers in strict JSON.

use serde::{Deserialize, Serialize};

/// A number, or null where it does not exist or is not finite.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(from = "Nullable")]
#[cfg_attr(feature = "schema", schemars(with = "Option<f64>", inline))]
pub struct Real(pub f64);

impl Real {
    /// What stands for a number that does not exist.
    pub const NULL: Self = Self(f64::NAN);

    /// The number, if it is finite.
    pub fn get(self) -> Option<f64> {
        self.0.is_finite().then_some(self.0)
    }
}

impl From<Option<f64>> for Real {
    fn from(number: Option<f64>) -> Self {
        number.map_or(Self::NULL, Self)
    }
}

/// Unlike an `Option`, this must be present, so a damaged report is not read as one of nulls.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a number or null")]
enum Nullable {
    Number(f64),
    Null(()),
}

impl From<Nullable> for Real {
    fn from(nullable: Nullable) -> Self {
        match nullable {
            Nullable::Number(number) => Self(number),
            Nullable::Null(()) => Self::NULL,
        }
    }
}

/// Writes and reads a list of numbers as null if it has none.
pub(crate) mod null_if_empty {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::Real;

    pub fn serialize<S: Serializer>(list: &[Real], to: S) -> Result<S::Ok, S::Error> {
        Some(list).filter(|list| !list.is_empty()).serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Real>, D::Error> {
        Option::deserialize(from).map(Option::unwrap_or_default)
    }
}
