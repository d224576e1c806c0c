//! The holders of tokens for the TCP listeners. Only the tokens' hashes are stored.

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use loompad_engine::{check_name, now, random_hex};
use loompad_protocol::{
    Challenge, Code, Device, DeviceId, DeviceToken, Millis, NewDevice, Problem, Proof,
    PushSubscription, limits,
};
use ring::hmac;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;
use tokio_util::sync::CancellationToken;

use crate::state_file::StateFile;

/// How stale `seen` may get, so that calls do not each write to the disk.
const SEEN_WITHIN: Millis = 60_000;

const NONCE_BYTES: RangeInclusive<usize> = 16..=128;

const REVOCATIONS_KEPT: usize = 1_000;

pub struct Devices {
    file: StateFile,
    records: Mutex<Vec<Record>>,
    revocations_file: StateFile,
    /// The newest first.
    revocations: Mutex<Vec<Revocation>>,
}

/// What it takes to prove to a device that it was revoked, so that it can delete what it holds.
#[derive(Serialize, Deserialize)]
struct Revocation {
    device: DeviceId,
    /// The hash of the token's hash, with which nobody can pass for a daemon that admits it.
    key: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    pub id: DeviceId,
    pub name: String,
    pub terminal: bool,
    added: Millis,
    seen: Option<Millis>,
    token_sha256: String,
    /// The port that a browser signed in at. Whoever has that port next can read the token with a
    /// page of their own, so it holds at no other.
    port: Option<u16>,
    pub subscription: Option<PushSubscription>,
    #[serde(skip)]
    pub revoked: CancellationToken,
}

impl Devices {
    pub fn load(home: &Path) -> Result<Self, Problem> {
        let remedy = "pair your devices again with `loom pair`";
        let file = StateFile { path: home.join("devices.json"), remedy };
        let remedy = "sign out on each device that you have revoked";
        let revocations_file = StateFile { path: home.join("revoked.json"), remedy };
        let (records, revocations) = (file.read()?, revocations_file.read()?);
        Ok(Self {
            file,
            records: Mutex::new(records),
            revocations_file,
            revocations: Mutex::new(revocations),
        })
    }

    pub fn all(&self) -> Vec<Record> {
        self.records().clone()
    }

    /// By its id, or by a name that no other has.
    pub fn find(&self, wanted: &DeviceId) -> Result<Record, Problem> {
        let records = self.records();
        let named: Vec<_> = match records.iter().find(|record| record.id == *wanted) {
            Some(record) => vec![record],
            None => records.iter().filter(|record| record.name == wanted.as_str()).collect(),
        };
        let problem = match named[..] {
            [record] => return Ok(record.clone()),
            [] => Problem::new(Code::NotFound, format!("there is no device {wanted}")),
            _ => Problem::new(Code::Conflict, format!("several devices are called {wanted}")),
        };
        Err(problem.hint("Take its id from `loom device list`."))
    }

    pub fn add(
        &self,
        NewDevice { name, terminal }: NewDevice,
        port: Option<u16>,
    ) -> Result<DeviceToken, Problem> {
        check_name("device's name", &name)?;
        if self.records().len() >= limits::DEVICES {
            let message = format!("{} devices hold a token, which is the limit", limits::DEVICES);
            return Err(Problem::new(Code::TooLarge, message)
                .hint("Find old ones with `loom device list`, and `loom device revoke` them."));
        }
        let token = format!("loom_{}", random_hex::<32>());
        let record = Record {
            id: random_hex::<4>().into(),
            name,
            terminal,
            added: now(),
            seen: None,
            token_sha256: hash(&token),
            port,
            subscription: None,
            revoked: CancellationToken::new(),
        };
        let device = record.device();
        self.change(|records| records.push(record))?;
        Ok(DeviceToken { device, token })
    }

    pub fn revoke(&self, device: &DeviceId) -> Result<Device, Problem> {
        let record = self.find(device)?;
        self.change(|records| records.retain(|other| other.id != record.id))?;
        self.remember_revoked(&record);
        record.revoked.cancel();
        Ok(record.device())
    }

    /// Whose token this is, for a daemon on that port. That device counts as seen.
    pub fn holder_of(&self, token: &str, port: u16) -> Option<Record> {
        let (hash, now) = (hash(token), now());
        let matches = |record: &Record| {
            bool::from(record.token_sha256.as_bytes().ct_eq(hash.as_bytes()))
                && record.port.is_none_or(|own| own == port)
        };
        let mut records = self.records();
        let index = records.iter().position(matches)?;
        if records[index].seen.is_none_or(|seen| (now - seen).abs() >= SEEN_WITHIN) {
            records[index].seen = Some(now);
            // A full disk must not lock the user out.
            _ = self.file.write(&*records);
        }
        Some(records[index].clone())
    }

    /// A browser that has paired twice has one endpoint, which goes to its newer self.
    pub fn subscribe(&self, id: &DeviceId, new: Option<PushSubscription>) -> Result<(), Problem> {
        let endpoint = new.as_ref().map(|new| &new.endpoint);
        self.change(|records| {
            for record in records {
                record.subscription.take_if(|old| Some(&old.endpoint) == endpoint);
                if record.id == *id {
                    record.subscription.clone_from(&new);
                }
            }
        })
    }

    pub fn drop_subscription(&self, expired: &PushSubscription) -> Result<(), Problem> {
        self.change(|records| {
            records.iter_mut().for_each(|it| _ = it.subscription.take_if(|it| it == expired));
        })
    }

    /// Only the daemon and the device know the token's hash. With the host in it, a proof is of no
    /// use to one who sits on the daemon's old port and passes the challenge on to its new one.
    pub fn prove(
        &self,
        Challenge { device, nonce }: &Challenge,
        host: &str,
    ) -> Result<Proof, Problem> {
        if !NONCE_BYTES.contains(&nonce.len()) {
            let (least, most) = NONCE_BYTES.into_inner();
            return Err(Problem::new(
                Code::Invalid,
                format!("a nonce has {least} to {most} bytes"),
            ));
        }
        let sign = |key: &str, revoked| {
            let key = hmac::Key::new(hmac::HMAC_SHA256, key.as_bytes());
            let mac = hex::encode(hmac::sign(&key, format!("{host}\n{nonce}").as_bytes()));
            Proof { mac, revoked }
        };
        if let Some(record) = self.records().iter().find(|record| record.id == *device) {
            return Ok(sign(&record.token_sha256, false));
        }
        let revocations = self.revocations();
        let revocation = revocations.iter().find(|it| it.device == *device).ok_or_else(unknown)?;
        Ok(sign(&revocation.key, true))
    }

    fn remember_revoked(&self, Record { id, token_sha256, .. }: &Record) {
        let mut revocations = self.revocations();
        revocations.insert(0, Revocation { device: id.clone(), key: hash(token_sha256) });
        revocations.truncate(REVOCATIONS_KEPT);
        // The token is void either way.
        _ = self.revocations_file.write(&*revocations);
    }

    /// Nothing changes unless it is saved.
    fn change(&self, edit: impl FnOnce(&mut Vec<Record>)) -> Result<(), Problem> {
        let mut records = self.records();
        let mut edited = records.clone();
        edit(&mut edited);
        self.file.write(&edited).map(|()| *records = edited)
    }

    fn records(&self) -> MutexGuard<'_, Vec<Record>> {
        self.records.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn revocations(&self) -> MutexGuard<'_, Vec<Revocation>> {
        self.revocations.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Record {
    pub fn device(&self) -> Device {
        let Self { id, name, terminal, added, seen, subscription, .. } = self.clone();
        Device { id, name, terminal, added, seen, push: subscription.is_some() }
    }
}

pub fn unknown() -> Problem {
    Problem::new(Code::Unauthorized, "the token is missing, unknown or revoked")
        .hint("Make one with `loom device add NAME`, and send it as `Authorization: Bearer TOKEN`.")
}

pub fn hash(token: &str) -> String {
    hex::encode(Sha256::digest(token))
}
