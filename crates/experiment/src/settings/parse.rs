//! JSON into typed settings, with refusals in our own words.

use std::fmt::{self, Display};

use mdp::{Error, unknown};
use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{
    self, DeserializeOwned, Deserializer, Expected, IntoDeserializer, Unexpected, Visitor,
};
use serde_json::Value;

/// Reads typed settings. A refusal names the key, and suggests the nearest to an unknown name.
pub(crate) fn parse<T: DeserializeOwned>(value: &Value) -> mdp::Result<T> {
    serde_path_to_error::deserialize(Json(value)).map_err(|error| {
        let path = error.path().to_string();
        let Refusal { error, is_of_key } = error.into_inner();
        let path = if is_of_key { path.rsplit_once('.').map_or(".", |path| path.0) } else { &path };
        if path == "." { error } else { error.within(path) }
    })
}

#[derive(Debug)]
struct Refusal {
    error: Error,
    is_of_key: bool,
}

impl de::Error for Refusal {
    fn custom<T: Display>(message: T) -> Self {
        Self { error: Error(message.to_string()), is_of_key: false }
    }

    fn invalid_type(found: Unexpected, wanted: &dyn Expected) -> Self {
        let found = match found {
            Unexpected::Seq => Unexpected::Other("a list"),
            Unexpected::Map => Unexpected::Other("a table"),
            other => other,
        };
        Self::custom(format!("it is {found}; it must be {wanted}"))
    }

    fn unknown_variant(name: &str, known: &'static [&'static str]) -> Self {
        Self::custom(unknown("choice", name, known))
    }

    fn unknown_field(name: &str, known: &'static [&'static str]) -> Self {
        Self { error: unknown("key", name, known), is_of_key: true }
    }
}

impl Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.error.fmt(f)
    }
}

impl std::error::Error for Refusal {}

struct Json<'a>(&'a Value);

impl<'de> IntoDeserializer<'de, Refusal> for Json<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl Json<'_> {
    fn refusal(&self, wanted: impl Display) -> Refusal {
        de::Error::custom(format!("it is {}; it must be {wanted}", self.0))
    }
}

impl<'de> Deserializer<'de> for Json<'de> {
    type Error = Refusal;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        match self.0 {
            Value::Null => visitor.visit_unit(),
            Value::Bool(_) => self.deserialize_bool(visitor),
            Value::String(_) => self.deserialize_string(visitor),
            Value::Number(number) => match (number.as_u64(), number.as_i64()) {
                (Some(whole), _) => visitor.visit_u64(whole),
                (_, Some(whole)) => visitor.visit_i64(whole),
                _ => self.deserialize_f64(visitor),
            },
            Value::Array(_) => self.deserialize_seq(visitor),
            Value::Object(_) => self.deserialize_map(visitor),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        visitor.visit_bool(self.0.as_bool().ok_or_else(|| self.refusal("true or false"))?)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        visitor.visit_f64(self.0.as_f64().ok_or_else(|| self.refusal("a number"))?)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        visitor.visit_str(self.0.as_str().ok_or_else(|| self.refusal("a string"))?)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        let list = self.0.as_array().ok_or_else(|| self.refusal("a list"))?;
        SeqDeserializer::new(list.iter().map(Json)).deserialize_any(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        let table = self.0.as_object().ok_or_else(|| self.refusal("a table"))?;
        visitor.visit_map(MapDeserializer::new(table.iter().map(entry)))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Refusal> {
        // Each table of settings says what it looks like.
        if !self.0.is_object() {
            return Err(self.refusal(&visitor as &dyn Expected));
        }
        self.deserialize_map(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Refusal> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        names: &[&str],
        visitor: V,
    ) -> Result<V::Value, Refusal> {
        match self.0.as_str() {
            Some(name) => visitor.visit_enum(name.into_deserializer()),
            None => Err(self.refusal(format!("one of {}", names.join(", ")))),
        }
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 u32 u64 f32 char str bytes byte_buf unit unit_struct tuple tuple_struct
        identifier ignored_any
    }
}

fn entry<'a>((key, value): (&'a String, &'a Value)) -> (&'a str, Json<'a>) {
    (key, Json(value))
}
