//! Tokens that are good for one sign-in, and not for long. They are held in memory, as hashes.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use loompad_engine::{check_name, random_hex};
use loompad_protocol::{Code, Millis, NewDevice, Pairing, Problem};

use crate::devices::hash;

const LIFETIME: Millis = 5 * 60 * 1_000;

#[derive(Default)]
pub struct Pairings(Mutex<HashMap<String, (NewDevice, Millis)>>);

impl Pairings {
    pub fn offer(&self, device: NewDevice, now: Millis) -> Result<Pairing, Problem> {
        check_name("device's name", &device.name)?;
        let pairing = Pairing { token: random_hex::<16>(), expires: now + LIFETIME };
        self.open_at(now).insert(hash(&pairing.token), (device, pairing.expires));
        Ok(pairing)
    }

    /// The device that the token was made for.
    pub fn spend(&self, token: &str, now: Millis) -> Result<NewDevice, Problem> {
        self.open_at(now).remove(&hash(token)).map(|(device, _)| device).ok_or_else(|| {
            Problem::new(Code::Unauthorized, "this sign-in link has been used, or has expired")
                .hint("Run `loom web` for a new one.")
        })
    }

    fn open_at(&self, now: Millis) -> MutexGuard<'_, HashMap<String, (NewDevice, Millis)>> {
        let mut open = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        open.retain(|_, (_, expires)| now < *expires);
        open
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_works_once_and_only_until_it_expires() {
        let pairings = Pairings::default();
        let offer = || pairings.offer(NewDevice { name: "tab".into(), terminal: true }, 0).unwrap();
        let (prompt, late) = (offer(), offer());

        assert!(pairings.spend("guess", 0).is_err());
        assert_eq!(pairings.spend(&prompt.token, prompt.expires - 1).unwrap().name, "tab");
        assert!(pairings.spend(&prompt.token, 0).is_err());
        assert!(pairings.spend(&late.token, late.expires).is_err());
    }
}
