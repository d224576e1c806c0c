//! The holders of tokens for the TCP listener. Only the tokens' hashes are stored.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use loompad_engine::{check_name, now, random_hex, write_private_file};
use loompad_protocol::{Code, Device, DeviceId, DeviceToken, NewDevice, Problem};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;
use tokio_util::sync::CancellationToken;

pub struct Devices {
    file: PathBuf,
    records: Mutex<Vec<Record>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    #[serde(flatten)]
    pub device: Device,
    token_sha256: String,
    #[serde(skip)]
    pub revoked: CancellationToken,
}

impl Devices {
    pub fn load(home: &Path) -> Result<Self, Problem> {
        let file = home.join("devices.json");
        let records = match fs::read(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            read => read.and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)),
        };
        let records = records.map_err(|error| {
            Problem::new(Code::Storage, format!("cannot read {}: {error}", file.display()))
                .hint("Delete the file, and add your devices again with `loom device add`.")
        })?;
        Ok(Self { file, records: Mutex::new(records) })
    }

    pub fn list(&self) -> Vec<Device> {
        self.records().iter().map(|record| record.device.clone()).collect()
    }

    pub fn add(&self, NewDevice { name, terminal }: NewDevice) -> Result<DeviceToken, Problem> {
        check_name("device's name", &name)?;
        let device = Device { id: random_hex::<4>().into(), name, terminal, added: now() };
        let token = format!("loom_{}", random_hex::<32>());
        let record = Record {
            device: device.clone(),
            token_sha256: hash(&token),
            revoked: CancellationToken::new(),
        };
        let mut records = self.records();
        *records = self.save(records.iter().cloned().chain([record]).collect())?;
        Ok(DeviceToken { device, token })
    }

    pub fn revoke(&self, id: &DeviceId) -> Result<Device, Problem> {
        let mut records = self.records();
        let (mut revoked, kept): (Vec<_>, _) =
            records.iter().cloned().partition(|record| record.device.id == *id);
        let record = revoked.pop().ok_or_else(|| {
            Problem::new(Code::NotFound, format!("there is no device {id}"))
                .hint("List them with `loom device list`.")
        })?;
        *records = self.save(kept)?;
        record.revoked.cancel();
        Ok(record.device)
    }

    pub fn holder_of(&self, token: &str) -> Option<Record> {
        let hash = hash(token);
        let matches =
            |record: &&Record| record.token_sha256.as_bytes().ct_eq(hash.as_bytes()).into();
        self.records().iter().find(matches).cloned()
    }

    fn save(&self, records: Vec<Record>) -> Result<Vec<Record>, Problem> {
        let json = serde_json::to_vec_pretty(&records)
            .map_err(|error| Problem::new(Code::Internal, error))?;
        write_private_file(&self.file, &json).map(|()| records)
    }

    fn records(&self) -> MutexGuard<'_, Vec<Record>> {
        self.records.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn hash(token: &str) -> String {
    hex::encode(Sha256::digest(token))
}
