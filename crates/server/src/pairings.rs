//! Offers that are good for one sign-in, and not for long. They are held in memory, as hashes.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use loompad_engine::{check_name, now, random_hex};
use loompad_protocol::{
    Code, DeviceToken, Millis, NewPairing, Pairing, PairingEnd, PairingId, Problem, limits,
};
use qrcodegen::{QrCode, QrCodeEcc};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::devices::hash;

const LIFETIME: Millis = 5 * 60 * 1_000;

/// With a code's 40 bits, this leaves a guesser one chance in 200 billion.
const WRONG_CODES: u8 = 5;
const CODE_LENGTH: usize = 8;

/// Crockford's base 32, which has no two characters that look alike.
const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";

#[derive(Default)]
pub struct Pairings(Mutex<Vec<Offer>>);

struct Offer {
    id: PairingId,
    terms: NewPairing,
    token_sha256: String,
    code_sha256: String,
    wrong_codes: u8,
    expires: Millis,
    /// A revoked device's offers go with it.
    maker_revoked: CancellationToken,
    end: watch::Sender<Option<PairingEnd>>,
}

/// Where a device will find the daemon.
pub struct Address {
    pub origin: String,
    pub remote: bool,
}

impl Pairings {
    pub fn offer(
        &self,
        terms: NewPairing,
        Address { origin, remote }: Address,
        maker_revoked: CancellationToken,
        now: Millis,
    ) -> Result<Pairing, Problem> {
        terms.name.iter().try_for_each(|name| check_name("device's name", name))?;
        let (id, token, code) =
            (PairingId::from(random_hex::<4>()), random_hex::<16>(), new_code());
        let (url, expires) = (format!("{origin}/app/"), now + lifetime(terms.seconds)?);
        let link = format!("{url}#pair={token}");
        let qr = qr_rows(&link)?;

        let mut offers = self.offers();
        // One that has ended stays a while, for whoever comes late to ask how.
        offers.retain(|offer| now < offer.expires + LIFETIME);
        let open = offers.iter().filter(|offer| offer.is_open(now)).count();
        if open >= limits::OPEN_PAIRINGS {
            let message = format!("{open} pairings are open, which is the limit");
            return Err(Problem::new(Code::TooLarge, message)
                .hint("Use one of them, or wait five minutes for them to expire."));
        }
        offers.push(Offer {
            id: id.clone(),
            terms,
            token_sha256: hash(&token),
            code_sha256: hash(&code),
            wrong_codes: 0,
            expires,
            maker_revoked,
            end: watch::Sender::new(None),
        });
        let (first, second) = code.split_at(CODE_LENGTH / 2);
        Ok(Pairing { id, token, code: format!("{first}-{second}"), expires, url, link, qr, remote })
    }

    /// Spends the offer that has this token or code, unless `admit` fails.
    pub fn spend(
        &self,
        secret: &str,
        now: Millis,
        admit: impl FnOnce(NewPairing) -> Result<DeviceToken, Problem>,
    ) -> Result<DeviceToken, Problem> {
        let mut offers = self.offers();
        let mut open: Vec<_> = offers.iter_mut().filter(|offer| offer.is_open(now)).collect();
        let offer = match read_code(secret) {
            Some(code) => by_code(&mut open, &hash(&code))?,
            None => by_token(&open, &hash(secret))?,
        };
        let admitted = admit(offer.terms.clone())?;
        offer.end.send_replace(Some(PairingEnd::Paired { device: admitted.device.clone() }));
        Ok(admitted)
    }

    pub fn withdraw(&self, id: &PairingId) -> Result<(), Problem> {
        self.with(id, |offer| {
            offer.end.send_modify(|end| _ = end.get_or_insert(PairingEnd::Withdrawn));
        })
    }

    /// Waits for the offer to end.
    pub async fn end(&self, id: &PairingId) -> Result<PairingEnd, Problem> {
        let (mut end, expires) = self.with(id, |offer| (offer.end.subscribe(), offer.expires))?;
        let left = Duration::from_millis((expires - now()).try_into().unwrap_or(0));
        _ = tokio::time::timeout(left, end.wait_for(Option::is_some)).await;
        Ok(end.borrow().clone().unwrap_or(PairingEnd::Expired))
    }

    fn with<T>(&self, id: &PairingId, job: impl FnOnce(&Offer) -> T) -> Result<T, Problem> {
        self.offers().iter().find(|offer| offer.id == *id).map(job).ok_or_else(|| {
            Problem::new(Code::NotFound, format!("there is no pairing {id}"))
                .hint("Run `loom pair` for a new one.")
        })
    }

    fn offers(&self) -> MutexGuard<'_, Vec<Offer>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Offer {
    fn is_open(&self, now: Millis) -> bool {
        now < self.expires && self.end.borrow().is_none() && !self.maker_revoked.is_cancelled()
    }
}

fn lifetime(seconds: Option<u16>) -> Result<Millis, Problem> {
    let asked = seconds.map_or(LIFETIME, |seconds| Millis::from(seconds) * 1_000);
    Some(asked).filter(|asked| (1..=LIFETIME).contains(asked)).ok_or_else(|| {
        Problem::new(
            Code::Invalid,
            format!("a pairing lasts from 1 to {} seconds", LIFETIME / 1_000),
        )
        .hint("Give no time for the longest.")
    })
}

fn by_token<'a>(open: &'a [&mut Offer], sha256: &str) -> Result<&'a Offer, Problem> {
    open.iter().map(|offer| &**offer).find(|offer| offer.token_sha256 == sha256).ok_or_else(|| {
        Problem::new(Code::Unauthorized, "this sign-in link has been used, or has expired")
            .hint("Run `loom web` for a new one, or `loom pair` for a phone.")
    })
}

/// A wrong code is a guess at every open one. It costs no link, so a guesser locks nobody out.
fn by_code<'a>(open: &'a mut [&mut Offer], sha256: &str) -> Result<&'a Offer, Problem> {
    let takes_codes = |offer: &Offer| offer.wrong_codes < WRONG_CODES;
    if let Some(index) = open.iter().position(|it| takes_codes(it) && it.code_sha256 == sha256) {
        return Ok(open[index]);
    }
    open.iter_mut().for_each(|offer| offer.wrong_codes = offer.wrong_codes.saturating_add(1));
    Err(if !open.is_empty() && !open.iter().any(|offer| takes_codes(offer)) {
        Problem::new(Code::Unauthorized, "too many wrong codes have been tried")
            .hint("Scan the QR code, or run `loom pair` for a new code.")
    } else {
        Problem::new(Code::Unauthorized, "this code is wrong, has been used, or has expired")
            .hint("Check it, or run `loom pair` for a new one.")
    })
}

fn new_code() -> String {
    let bits = u64::from_str_radix(&random_hex::<8>(), 16).expect("16 hex digits fit");
    (0..CODE_LENGTH)
        .map(|place| char::from(ALPHABET[(bits >> (5 * place)) as usize % 32]))
        .collect()
}

/// The code that was meant, if the text is nearer to a code than to a token.
fn read_code(typed: &str) -> Option<String> {
    let meant = |typed: char| match typed.to_ascii_uppercase() {
        'O' => '0',
        'I' | 'L' => '1',
        other => other,
    };
    let code: String = typed.chars().filter(|it| it.is_alphanumeric()).map(meant).collect();
    (code.len() < 2 * CODE_LENGTH).then_some(code)
}

fn qr_rows(link: &str) -> Result<Vec<String>, Problem> {
    let qr = QrCode::encode_text(link, QrCodeEcc::Low)
        .map_err(|error| Problem::new(Code::Internal, error))?;
    let row = |y| (0..qr.size()).map(|x| if qr.get_module(x, y) { '1' } else { '0' }).collect();
    Ok((0..qr.size()).map(row).collect())
}

#[cfg(test)]
mod tests {
    use loompad_protocol::Device;

    use super::*;

    fn offer_by(pairings: &Pairings, maker_revoked: CancellationToken) -> Result<Pairing, Problem> {
        let address = Address { origin: "https://desk.example".into(), remote: true };
        pairings.offer(NewPairing::default(), address, maker_revoked, 0)
    }

    fn offer(pairings: &Pairings) -> Pairing {
        offer_by(pairings, CancellationToken::new()).unwrap()
    }

    fn works(pairings: &Pairings, secret: &str, now: Millis) -> bool {
        let (id, name) = ("1".into(), "phone".into());
        let device = Device { id, name, terminal: false, added: 0, seen: None, push: false };
        pairings.spend(secret, now, |_| Ok(DeviceToken { device, token: String::new() })).is_ok()
    }

    #[tokio::test]
    async fn an_offer_works_once_and_only_until_it_expires() {
        let pairings = Pairings::default();
        let [scanned, typed, late] = [(); 3].map(|()| offer(&pairings));

        assert!(works(&pairings, &scanned.token, scanned.expires - 1));
        assert!(works(&pairings, &typed.code, typed.expires - 1));
        for (pairing, now) in [(&scanned, 0), (&typed, 0), (&late, late.expires)] {
            assert!(!works(&pairings, &pairing.token, now));
            assert!(!works(&pairings, &pairing.code, now));
        }
        assert!(matches!(pairings.end(&typed.id).await, Ok(PairingEnd::Paired { .. })));
        assert_eq!(pairings.end(&late.id).await, Ok(PairingEnd::Expired));
    }

    #[test]
    fn five_wrong_codes_end_the_open_codes_and_leave_their_links() {
        let pairings = Pairings::default();
        let [first, second] = [(); 2].map(|()| offer(&pairings));

        (0..4).for_each(|_| assert!(!works(&pairings, "UUUU-UUUU", 0)));
        assert!(works(&pairings, &first.code, 0));
        assert!(!works(&pairings, "UUUU-UUUU", 0));

        assert!(!works(&pairings, &second.code, 0));
        assert!(works(&pairings, &second.token, 0));
        assert!(works(&pairings, &offer(&pairings).code, 0));
    }

    #[test]
    fn an_offer_ends_with_its_maker_and_outlasts_a_failed_sign_in() {
        let (pairings, revoked) = (Pairings::default(), CancellationToken::new());
        let (orphan, kept) = (offer_by(&pairings, revoked.clone()).unwrap(), offer(&pairings));

        revoked.cancel();
        let full_disk = |_| Err(Problem::new(Code::Storage, "full"));
        assert!(pairings.spend(&kept.token, 0, full_disk).is_err());

        assert!(!works(&pairings, &orphan.token, 0));
        assert!(works(&pairings, &kept.token, 0));
    }

    #[test]
    fn only_open_offers_count_towards_their_limit() {
        let pairings = Pairings::default();
        let all: Vec<_> = (0..limits::OPEN_PAIRINGS).map(|_| offer(&pairings)).collect();

        let refusal = offer_by(&pairings, CancellationToken::new()).unwrap_err();
        pairings.withdraw(&all[0].id).unwrap();

        assert_eq!(refusal.code, Code::TooLarge);
        assert!(works(&pairings, &offer(&pairings).token, 0));
    }

    #[test]
    fn a_code_is_read_as_it_was_meant() {
        assert_eq!(read_code(" oIl7 – x9qd\n").as_deref(), Some("0117X9QD"));
        assert_eq!(read_code(&random_hex::<16>()), None);
    }
}
