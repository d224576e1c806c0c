//! Who is looking at which chat.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use loompad_engine::now;
use loompad_protocol::{Attention, ChatId, Millis, ProjectId};
use tokio::sync::watch;
use tokio::time::timeout;

/// A window keeps the focus when its user walks away, so a look lasts only this long.
const LAPSE: Millis = 60_000;

#[derive(Default)]
pub struct Audience {
    looks: watch::Sender<HashMap<u64, Look>>,
    seats: AtomicU64,
}

struct Look {
    project: ProjectId,
    chat: ChatId,
    at: Millis,
}

/// One client's place in the audience. Its look ends when it is dropped.
pub struct Seat<'a> {
    audience: &'a Audience,
    number: u64,
}

impl Audience {
    pub fn seat(&self) -> Seat<'_> {
        Seat { audience: self, number: self.seats.fetch_add(1, Ordering::Relaxed) }
    }

    /// Whether a person has seen what the chat showed at that time. While one may still be looking,
    /// this waits for them either to stir or to be gone.
    pub async fn has_seen(&self, project: &ProjectId, chat: ChatId, shown: Millis) -> bool {
        let mut looks = self.looks.subscribe();
        loop {
            let latest = (looks.borrow_and_update().values())
                .filter(|look| look.project == *project && look.chat == chat)
                .map(|look| look.at)
                .max();
            let Some(latest) = latest else { return false };
            if latest > shown {
                return true;
            }
            let left = Duration::from_millis((latest + LAPSE - now()).clamp(0, LAPSE) as u64);
            if timeout(left, looks.changed()).await.is_err() {
                return false;
            }
        }
    }
}

impl Seat<'_> {
    pub fn report(&self, attention: Attention, at: Millis) {
        self.audience.looks.send_modify(|looks| {
            match attention {
                Attention::Looking { project, chat } => {
                    looks.insert(self.number, Look { project, chat, at })
                }
                Attention::Away => looks.remove(&self.number),
            };
        });
    }
}

impl Drop for Seat<'_> {
    fn drop(&mut self) {
        self.report(Attention::Away, now());
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    fn looking(project: &str, chat: &str) -> Attention {
        Attention::Looking { project: project.into(), chat: chat.parse().unwrap() }
    }

    /// Whether chat 1 of `app` was seen, if it was looked at this long before and `then` follows.
    async fn seen(ago: Millis, then: Option<Attention>) -> bool {
        let (audience, project, shown) = (Audience::default(), "app".into(), now());
        let seat = audience.seat();
        seat.report(looking("app", "1"), shown - ago);
        let mut seen = Box::pin(audience.has_seen(&project, "1".parse().unwrap(), shown));
        if let Some(attention) = then {
            assert_eq!((&mut seen).now_or_never(), None);
            seat.report(attention, shown + 1);
        }
        seen.await
    }

    #[tokio::test]
    async fn only_a_later_sign_of_life_in_that_chat_counts() {
        assert!(seen(1, Some(looking("app", "1"))).await);
        assert!(!seen(1, Some(looking("app", "2"))).await);
        assert!(!seen(1, Some(looking("site", "1"))).await);
        assert!(!seen(1, Some(Attention::Away)).await);
    }

    #[tokio::test]
    async fn a_look_lapses_in_silence() {
        assert!(!seen(LAPSE - 20, None).await);
        assert!(!seen(2 * LAPSE, None).await);
    }
}
