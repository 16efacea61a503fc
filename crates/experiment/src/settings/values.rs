//! Values that can be written in more than one way.

use std::fmt;
use std::marker::PhantomData;

use indexmap::IndexMap;
use mdp::{Result, limits, require};
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

/// A whole number, which may be written like 1e6.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(try_from = "Value")]
#[cfg_attr(test, schemars(with = "u64", inline))]
pub(crate) struct Whole(pub u64);

impl TryFrom<Value> for Whole {
    type Error = String;

    fn try_from(value: Value) -> std::result::Result<Self, String> {
        let real = value.as_f64().filter(|real| real.fract() == 0.0 && (0.0..1e19).contains(real));
        let whole = value.as_u64().or(real.map(|real| real as u64));
        whole
            .map(Self)
            .ok_or_else(|| format!("it is {value}; it must be a whole number, such as 1000 or 1e6"))
    }
}

impl Whole {
    /// The number, if it is from `least` to `most`.
    pub fn within(self, key: &str, least: u64, most: u64) -> Result<u64> {
        require!(
            (least..=most).contains(&self.0),
            "{key}: it is {}; it must be from {least} to {most}",
            self.0
        );
        Ok(self.0)
    }
}

/// Refuses a number that is not positive, or is so extreme that its square is not safe.
pub(crate) fn positive(key: &str, value: f64) -> Result<f64> {
    let least = 1e-30;
    let most = limits::MAGNITUDE;
    require!(
        (least..=most).contains(&value),
        "{key}: it is {value:?}; it must be positive, from {least:e} to {most:e}"
    );
    Ok(value)
}

/// A number, or a formula for one. An infinite one is the formula "inf".
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "it must be a number, or a formula in quotes")]
pub(crate) enum Number {
    Plain(f64),
    Formula(String),
}

impl From<f64> for Number {
    fn from(number: f64) -> Self {
        if number.is_finite() { Self::Plain(number) } else { Self::Formula(number.to_string()) }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plain(number) => write!(f, "{number:?}"),
            Self::Formula(text) => f.write_str(text),
        }
    }
}

/// A table, or else a number or a formula in its place.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged)]
pub(crate) enum OrFormula<T> {
    Table(T),
    Formula(Number),
}

impl<T: Default> Default for OrFormula<T> {
    fn default() -> Self {
        Self::Table(T::default())
    }
}

/// A derived one would try each form in turn, and so could not say which key of a table is wrong.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for OrFormula<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> std::result::Result<Self, D::Error> {
        from.deserialize_any(OrFormulaVisitor(PhantomData))
    }
}

struct OrFormulaVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for OrFormulaVisitor<T> {
    type Value = OrFormula<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            "a number, a formula of t in quotes, or a table such as { scale = 0.1, power = 0 }",
        )
    }

    fn visit_f64<E>(self, number: f64) -> std::result::Result<Self::Value, E> {
        Ok(OrFormula::Formula(Number::Plain(number)))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> std::result::Result<Self::Value, E> {
        self.visit_f64(number as f64)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> std::result::Result<Self::Value, E> {
        self.visit_f64(number as f64)
    }

    fn visit_str<E>(self, text: &str) -> std::result::Result<Self::Value, E> {
        Ok(OrFormula::Formula(Number::Formula(text.into())))
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> std::result::Result<Self::Value, A::Error> {
        T::deserialize(MapAccessDeserializer::new(table)).map(OrFormula::Table)
    }
}

/// The weights of the averaged iterate.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "Value")]
pub(crate) struct Average(pub solver::Average);

impl Average {
    pub fn is_weighted(&self) -> bool {
        self.0 == solver::Average::Weighted
    }
}

impl TryFrom<Value> for Average {
    type Error = String;

    fn try_from(value: Value) -> std::result::Result<Self, String> {
        let is_alone = value.as_object().is_some_and(|table| table.len() == 1);
        match (value.as_str(), value["tail"].as_f64()) {
            (Some("weighted"), _) => Ok(Self(solver::Average::Weighted)),
            (Some("uniform"), _) => Ok(Self(solver::Average::Uniform)),
            (_, Some(f)) if is_alone && f > 0.0 && f <= 1.0 => Ok(Self(solver::Average::Tail(f))),
            _ => Err(format!(
                "it is {value}; it must be \"weighted\", \"uniform\", or {{ tail = f }} with f above 0 and at most 1"
            )),
        }
    }
}

impl From<Average> for Value {
    fn from(Average(average): Average) -> Self {
        match average {
            solver::Average::Weighted => "weighted".into(),
            solver::Average::Uniform => "uniform".into(),
            solver::Average::Tail(share) => json!({ "tail": share }),
        }
    }
}

/// Where x or y begins.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "it must be a list of finite numbers, or \"saddle\"")]
pub(crate) enum Start {
    /// At a point with these entries.
    Point(Vec<f64>),
    /// At the solution of the problem.
    Named(Saddle),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Saddle {
    Saddle,
}

/// Each of some named numbers, as the text of a formula.
pub(crate) fn as_formulas(numbers: &IndexMap<String, Number>) -> IndexMap<String, String> {
    numbers.iter().map(|(name, number)| (name.clone(), number.to_string())).collect()
}
