//! Who may call the daemon over TCP, and how a device comes to.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{DeviceId, Millis, PairingId};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Device {
    pub id: DeviceId,
    pub name: String,
    /// Whether it may do what a terminal can: choose `full` mode, add projects, change config.
    pub terminal: bool,
    pub added: Millis,
    /// When it last called, to the minute.
    pub seen: Option<Millis>,
    /// Whether it has subscribed to push.
    pub push: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewDevice {
    pub name: String,
    #[serde(default)]
    pub terminal: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct DeviceToken {
    #[serde(flatten)]
    pub device: Device,
    /// Shown this once. Loom keeps only its hash.
    pub token: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewPairing {
    /// Without one, the device names itself.
    pub name: Option<String>,
    #[serde(default)]
    pub terminal: bool,
    /// How long it lasts: at most 300, which is the default.
    pub seconds: Option<u16>,
}

/// Leave for one device to sign in, with either the token or the code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Pairing {
    pub id: PairingId,
    /// A link carries it in its fragment, as `#pair=TOKEN`.
    pub token: String,
    /// Short enough to type, and so switched off by five wrong ones.
    pub code: String,
    pub expires: Millis,
    /// The web app, at the address that reaches furthest.
    pub url: String,
    /// That address with the token.
    pub link: String,
    /// The link as a QR code without its margin: rows of `1` for dark and `0` for light.
    pub qr: Vec<String>,
    /// Whether other machines can open the address.
    pub remote: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum PairingEnd {
    Paired { device: Device },
    Expired,
    Withdrawn,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SignIn {
    /// The token of a `Pairing`, or its code as it was typed.
    pub pairing: String,
    /// A device token that the caller has. It is kept if it is valid and has the same grant.
    pub held: Option<String>,
    /// What to call the device, if the pairing does not say.
    pub name: Option<String>,
}

/// Asks whatever holds the daemon's port to show that it is the daemon, before it gets a token.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Challenge {
    pub device: DeviceId,
    /// From 16 to 128 bytes of text, random and used once.
    pub nonce: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Proof {
    /// The HMAC-SHA-256, in hex, of the request's `Host`, a newline and the nonce. Its key is the
    /// SHA-256 of the device's token, as lowercase hex text.
    pub mac: String,
    /// The device was revoked. The key is then the SHA-256 of that text, in the same form.
    pub revoked: bool,
}
