//! Each format, from a file to its entries.

#![cfg(test)]

mod plain;
mod support;
