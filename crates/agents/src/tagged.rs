//! Reads an agent's message as the variant of an enum that its tag names.
//!
//! `#[serde(tag)]` would buffer each message, and compile every type below it a second time.

use std::iter;

use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, MapDeserializer};
use serde_json::Value;

/// `None` if there is no such variant, or `fields` do not fit it. An empty variant needs braces.
pub(crate) fn variant<'a, T: Deserialize<'a>>(tag: &'a str, fields: &'a Value) -> Option<T> {
    T::deserialize(MapAccessDeserializer::new(MapDeserializer::new(iter::once((tag, fields))))).ok()
}

/// As [`variant`], for an object whose tag is its `type`.
pub(crate) fn by_type<'a, T: Deserialize<'a>>(object: &'a Value) -> Option<T> {
    variant(object["type"].as_str()?, object)
}
