//! RFC 8292: the key by which a push service knows this daemon.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use loompad_engine::now;
use loompad_protocol::{Code, Problem};
use ring::error::Unspecified;
use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_FIXED_SIGNING as ES256, EcdsaKeyPair, KeyPair};
use serde_json::json;

use crate::state_file::StateFile;

/// Whom a push service may turn to. Apple's refuses an address that cannot be real.
const CONTACT: &str = "https://crates.io/crates/loompad";

/// Half of the most that is allowed, which leaves room for a clock that is off either way.
const VALID_SECONDS: i64 = 12 * 60 * 60;

/// The key is made when it is first wanted.
pub struct Vapid {
    file: StateFile,
    key: Mutex<Option<Arc<EcdsaKeyPair>>>,
}

impl Vapid {
    pub fn new(home: &Path) -> Self {
        let remedy = "switch notifications off and on again on each device";
        Self { file: StateFile { path: home.join("push-key.json"), remedy }, key: Mutex::default() }
    }

    pub fn public_key(&self) -> Result<String, Problem> {
        Ok(BASE64.encode(self.key()?.public_key()))
    }

    /// The `Authorization` header for the push service at this origin.
    pub fn authorization(&self, origin: &str) -> Result<String, Problem> {
        let header = json!({ "typ": "JWT", "alg": "ES256" });
        let claims = json!({ "aud": origin, "exp": now() / 1_000 + VALID_SECONDS, "sub": CONTACT });
        let signed = [header, claims].map(|part| BASE64.encode(part.to_string())).join(".");
        let signature = self.key()?.sign(&SystemRandom::new(), signed.as_bytes());
        let signature = BASE64.encode(signature.map_err(no_randomness)?);
        Ok(format!("vapid t={signed}.{signature}, k={}", self.public_key()?))
    }

    fn key(&self) -> Result<Arc<EcdsaKeyPair>, Problem> {
        let mut key = self.key.lock().unwrap_or_else(PoisonError::into_inner);
        let loaded = key.clone().map_or_else(|| self.load().map(Arc::new), Ok)?;
        Ok(key.insert(loaded).clone())
    }

    fn load(&self) -> Result<EcdsaKeyPair, Problem> {
        let random = SystemRandom::new();
        let pkcs8 = match self.file.read::<Option<String>>()? {
            Some(text) => BASE64.decode(text).map_err(|error| self.file.damaged(error))?,
            None => {
                let made = EcdsaKeyPair::generate_pkcs8(&ES256, &random).map_err(no_randomness)?;
                self.file.write(&BASE64.encode(&made))?;
                made.as_ref().to_vec()
            }
        };
        EcdsaKeyPair::from_pkcs8(&ES256, &pkcs8, &random).map_err(|error| self.file.damaged(error))
    }
}

fn no_randomness(_: Unspecified) -> Problem {
    Problem::new(Code::Internal, "the system has no source of randomness")
}
