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

impl<'de> Json<'de> {
    fn only<V: Visitor<'de>>(
        self,
        fits: bool,
        wanted: &str,
        visitor: V,
    ) -> Result<V::Value, Refusal> {
        let refusal = || de::Error::custom(format!("it is {}; it must be {wanted}", self.0));
        if fits { self.deserialize_any(visitor) } else { Err(refusal()) }
    }
}

impl<'de> Deserializer<'de> for Json<'de> {
    type Error = Refusal;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        match self.0 {
            Value::Null => visitor.visit_unit(),
            Value::Bool(truth) => visitor.visit_bool(*truth),
            Value::String(text) => visitor.visit_str(text),
            Value::Number(number) => match (number.as_u64(), number.as_i64()) {
                (Some(whole), _) => visitor.visit_u64(whole),
                (_, Some(whole)) => visitor.visit_i64(whole),
                _ => visitor.visit_f64(number.as_f64().unwrap_or(f64::NAN)),
            },
            Value::Array(list) => {
                SeqDeserializer::new(list.iter().map(Json)).deserialize_any(visitor)
            }
            Value::Object(keys) => {
                visitor.visit_map(MapDeserializer::new(keys.iter().map(|(k, v)| (&**k, Json(v)))))
            }
        }
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        Self(self.0).only(self.0.is_number(), "a number", visitor)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        Self(self.0).only(self.0.is_array(), "a list", visitor)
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
            None => self.only(false, &format!("one of {}", names.join(", ")), visitor),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 char str string bytes byte_buf unit unit_struct tuple
        tuple_struct map struct identifier ignored_any
    }
}
