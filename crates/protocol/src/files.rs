//! Finding a tree's files by name.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

use crate::TreeId;

#[derive(Clone, Debug, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct FileQuery {
    pub tree: TreeId,
    /// Only what is in this folder of the tree, with paths relative to it.
    #[serde(default)]
    #[param(value_type = Option<String>)]
    pub folder: PathBuf,
    /// Letters that the path has, in this order.
    #[serde(default)]
    pub text: String,
    /// At most this many: 20 by default, and up to 200.
    pub limit: Option<usize>,
}
