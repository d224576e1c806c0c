//! RFC 8291: a message that only the subscribed browser can read.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use loompad_protocol::{Code, Problem, PushKeys};
use ring::aead::{AES_128_GCM, Aad, LessSafeKey, Nonce, UnboundKey};
use ring::agreement::{ECDH_P256, EphemeralPrivateKey, UnparsedPublicKey, agree_ephemeral};
use ring::error::Unspecified;
use ring::hmac;
use ring::rand::{self, SystemRandom};

/// Every push fits in one record.
const RECORD_BYTES: u32 = 4_096;
const LAST_RECORD: u8 = 2;

struct Recipient {
    public_key: Vec<u8>,
    auth: [u8; 16],
}

/// The body of the request, in the `aes128gcm` content coding.
pub fn encrypt(keys: &PushKeys, message: &[u8]) -> Result<Vec<u8>, Problem> {
    let attempt = || {
        let (recipient, random) = (Recipient::of(keys).ok_or(Unspecified)?, SystemRandom::new());
        let private_key = EphemeralPrivateKey::generate(&ECDH_P256, &random)?;
        let (sender, salt) = (private_key.compute_public_key()?, rand::generate(&random)?.expose());
        let peer = UnparsedPublicKey::new(&ECDH_P256, &recipient.public_key);
        agree_ephemeral(private_key, &peer, |secret| {
            recipient.seal(sender.as_ref(), secret, salt, message)
        })?
    };
    attempt().map_err(|Unspecified| {
        Problem::new(Code::Invalid, "the subscription's keys cannot be used")
            .hint("Send them as the browser's `PushSubscription.toJSON()` gives them.")
    })
}

impl Recipient {
    fn of(PushKeys { p256dh, auth }: &PushKeys) -> Option<Self> {
        let decode = |key: &str| BASE64.decode(key.trim_end_matches('=')).ok();
        Some(Self { public_key: decode(p256dh)?, auth: decode(auth)?.try_into().ok()? })
    }

    fn seal(
        &self,
        sender: &[u8],
        secret: &[u8],
        salt: [u8; 16],
        message: &[u8],
    ) -> Result<Vec<u8>, Unspecified> {
        let info = [b"WebPush: info\0", &self.public_key[..], sender].concat();
        let material: [u8; 32] = hkdf(&self.auth, secret, &info);
        let key: [u8; 16] = hkdf(&salt, &material, b"Content-Encoding: aes128gcm\0");
        let nonce =
            Nonce::assume_unique_for_key(hkdf(&salt, &material, b"Content-Encoding: nonce\0"));

        let mut record = [message, &[LAST_RECORD]].concat();
        LessSafeKey::new(UnboundKey::new(&AES_128_GCM, &key)?).seal_in_place_append_tag(
            nonce,
            Aad::empty(),
            &mut record,
        )?;
        Ok([&salt[..], &RECORD_BYTES.to_be_bytes(), &[sender.len() as u8], sender, &record]
            .concat())
    }
}

/// HKDF-SHA-256, for no more than one block.
fn hkdf<const BYTES: usize>(salt: &[u8], material: &[u8], info: &[u8]) -> [u8; BYTES] {
    let mac = |key: &[u8], data: &[u8]| hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, key), data);
    let block = mac(mac(salt, material).as_ref(), &[info, &[1]].concat());
    std::array::from_fn(|index| block.as_ref()[index])
}

#[cfg(test)]
mod tests {
    use super::*;

    const BROWSER: &str =
        "BCVxsr7N_eNgVRqvHtD0zTZsEc6-VV-JvLexhqUzORcxaOzi6-AYWXvTBHm4bjyPjs7Vd8pZGH6SRpkNtoIAiw4";
    const AUTH: &str = "BTBZMqHH6r4Tts7J_aSIgg";

    fn keys(p256dh: &str, auth: &str) -> PushKeys {
        PushKeys { p256dh: p256dh.into(), auth: auth.into() }
    }

    #[test]
    fn the_example_of_the_rfc_comes_out_the_same() {
        let [sender, secret, salt] = [
            "BP4z9KsN6nGRTbVYI_c7VJSPQTBtkgcy27mlmlMoZIIgDll6e3vCYLocInmYWAmS6TlzAC8wEqKK6PBru3jl7A8",
            "kyrL1jIIOHEzg3sM2ZWRHDRB62YACZhhSlknJ672kSs",
            "DGv6ra1nlYgDCS1FRnbzlw",
        ]
        .map(|text| BASE64.decode(text).unwrap());
        let message = b"When I grow up, I want to be a watermelon";

        let recipient = Recipient::of(&keys(BROWSER, AUTH)).unwrap();
        let body = recipient.seal(&sender, &secret, salt.try_into().unwrap(), message).unwrap();

        assert_eq!(
            BASE64.encode(body),
            "DGv6ra1nlYgDCS1FRnbzlwAAEABBBP4z9KsN6nGRTbVYI_c7VJSPQTBtkgcy27mlmlMoZIIgDll6e3vCYLoc\
             InmYWAmS6TlzAC8wEqKK6PBru3jl7A_yl95bQpu6cVPTpK4Mqgkf1CXztLVBSt2Ks3oZwbuwXPXLWyouBWLV\
             WGNWQexSgSxsj_Qulcy4a-fN"
        );
    }

    #[test]
    fn keys_that_no_browser_made_are_refused() {
        let off_the_curve = BROWSER.replace("BCVx", "BCVy");
        assert!(encrypt(&keys(BROWSER, &format!("{AUTH}==")), b"").is_ok());
        for (p256dh, auth) in [(&*off_the_curve, AUTH), ("", AUTH), (BROWSER, "AAAA"), ("é", "é")]
        {
            assert!(encrypt(&keys(p256dh, auth), b"").is_err(), "{p256dh} {auth}");
        }
    }
}
