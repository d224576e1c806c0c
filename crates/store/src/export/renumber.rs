//! Gives the ids in an event their values in another project.
//!
//! Ids are found by their type, which serde names for each newtype. So a new kind of event, or a
//! new field, needs nothing here, and a new type of id is an error until it has a rule.

use std::cell::Cell;

use loompad_protocol::{Event, EventId, TreeId};
use serde::ser::{self, Error as _, Serialize, Serializer};
use serde_json::{Error, Value};

/// Far above any real log, and far below where ids would overflow in SQLite or JavaScript.
const MOST_EVENTS: i64 = 4_000_000_000;
const MOST_CHATS: i64 = 1_000_000;

/// Numbers move up by a constant, past all that the project has. That keeps their order, needs no
/// table, and lets no id of the file name anything that was there before.
pub(super) struct Renumbering {
    pub events: i64,
    pub chats: i64,
    pub tree: TreeId,
    /// The highest event that was named, whether or not the file has it.
    pub highest: Cell<EventId>,
}

impl Renumbering {
    pub fn apply(&self, event: &Event) -> Result<Event, Error> {
        serde_json::from_value(serde_json::to_value(With(event, self))?)
    }

    fn id(&self, name: &str, id: Value) -> Result<Value, Error> {
        let moved = |by: i64, most: i64| match id.as_i64() {
            // It stands for "none" or "from the start".
            Some(0) => Ok(0),
            Some(number) if (1..=most).contains(&number) => Ok(number + by),
            _ => Err(Error::custom(format!("the id {id} is not between 0 and {most}"))),
        };
        Ok(match (name, id.as_str()) {
            ("EventId" | "RunId" | "MemoryId", _) => {
                let id = moved(self.events, MOST_EVENTS)?;
                self.highest.update(|highest| highest.max(EventId(id)));
                id.into()
            }
            ("ChatId", _) => moved(self.chats, MOST_CHATS)?.into(),
            ("RequestId", Some(id)) if self.events > 0 => format!("{id}-{}", self.events).into(),
            ("TreeId", _) => self.tree.as_str().into(),
            ("RequestId" | "AgentId", _) => id,
            _ => return Err(Error::custom(format!("Loom has no rule to import a {name}"))),
        })
    }
}

/// A value, a serializer or one of its compounds, which passes the renumbering on to its parts.
struct With<'a, T>(T, &'a Renumbering);

impl<T: Serialize + ?Sized> Serialize for With<'_, &T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(With(serializer, self.1))
    }
}

macro_rules! plain {
    ($($method:ident($($argument:ident: $type:ty),*);)+) => {$(
        fn $method(self, $($argument: $type),*) -> Result<S::Ok, S::Error> {
            self.0.$method($($argument),*)
        }
    )+};
}

macro_rules! compound {
    ($($method:ident($($argument:ident: $type:ty),*) -> $compound:ident;)+) => {$(
        type $compound = With<'a, S::$compound>;

        fn $method(self, $($argument: $type),*) -> Result<Self::$compound, S::Error> {
            Ok(With(self.0.$method($($argument),*)?, self.1))
        }
    )+};
}

type Name = &'static str;

impl<'a, S: Serializer> Serializer for With<'a, S> {
    type Ok = S::Ok;
    type Error = S::Error;

    fn serialize_newtype_struct<T>(self, name: Name, id: &T) -> Result<S::Ok, S::Error>
    where
        T: Serialize + ?Sized,
    {
        let id = serde_json::to_value(id).and_then(|id| self.1.id(name, id));
        id.map_err(S::Error::custom)?.serialize(self.0)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<S::Ok, S::Error> {
        self.0.serialize_some(&With(value, self.1))
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: Name,
        index: u32,
        variant: Name,
        value: &T,
    ) -> Result<S::Ok, S::Error> {
        self.0.serialize_newtype_variant(name, index, variant, &With(value, self.1))
    }

    plain! {
        serialize_bool(value: bool);
        serialize_i8(value: i8);
        serialize_i16(value: i16);
        serialize_i32(value: i32);
        serialize_i64(value: i64);
        serialize_u8(value: u8);
        serialize_u16(value: u16);
        serialize_u32(value: u32);
        serialize_u64(value: u64);
        serialize_f32(value: f32);
        serialize_f64(value: f64);
        serialize_char(value: char);
        serialize_str(value: &str);
        serialize_bytes(value: &[u8]);
        serialize_none();
        serialize_unit();
        serialize_unit_struct(name: Name);
        serialize_unit_variant(name: Name, index: u32, variant: Name);
    }

    compound! {
        serialize_seq(length: Option<usize>) -> SerializeSeq;
        serialize_tuple(length: usize) -> SerializeTuple;
        serialize_tuple_struct(name: Name, length: usize) -> SerializeTupleStruct;
        serialize_tuple_variant(name: Name, index: u32, variant: Name, length: usize) -> SerializeTupleVariant;
        serialize_map(length: Option<usize>) -> SerializeMap;
        serialize_struct(name: Name, length: usize) -> SerializeStruct;
        serialize_struct_variant(name: Name, index: u32, variant: Name, length: usize) -> SerializeStructVariant;
    }
}

macro_rules! parts {
    ($($compound:ident: $($method:ident($($key:ident)?)),+;)+) => {$(
        impl<C: ser::$compound> ser::$compound for With<'_, C> {
            type Ok = C::Ok;
            type Error = C::Error;

            $(fn $method<T>(&mut self, $($key: Name,)? part: &T) -> Result<(), C::Error>
            where
                T: Serialize + ?Sized,
            {
                self.0.$method($($key,)? &With(part, self.1))
            })+

            fn end(self) -> Result<C::Ok, C::Error> {
                self.0.end()
            }
        }
    )+};
}

parts! {
    SerializeSeq: serialize_element();
    SerializeTuple: serialize_element();
    SerializeTupleStruct: serialize_field();
    SerializeTupleVariant: serialize_field();
    SerializeMap: serialize_key(), serialize_value();
    SerializeStruct: serialize_field(key);
    SerializeStructVariant: serialize_field(key);
}
