//! Telling the daemon which chat a person is looking at, so that their phone stays quiet.

use loompad_client::{Client, Lookout};
use loompad_protocol::Attention;
use tokio::sync::watch;

use crate::scene::Site;

pub struct Gaze {
    /// False until the terminal says otherwise, which some never do.
    has_focus: bool,
    latest: watch::Sender<Attention>,
}

impl Gaze {
    pub fn start(client: Client) -> Self {
        let (latest, reports) = watch::channel(Attention::Away);
        tokio::spawn(pass_on(client, reports));
        Self { has_focus: false, latest }
    }

    /// The user has just done something there, which may have moved the focus.
    pub fn stir(&mut self, focus: Option<bool>, site: &Site) {
        self.has_focus = focus.unwrap_or(self.has_focus);
        let attention = match site.chat.filter(|_| self.has_focus) {
            Some(chat) => Attention::Looking { project: site.project.id.clone(), chat },
            None => Attention::Away,
        };
        // Each look is news, since it renews the last.
        if attention != Attention::Away || *self.latest.borrow() != Attention::Away {
            self.latest.send_replace(attention);
        }
    }
}

/// A report that cannot be made costs only a push too many, so it is dropped.
async fn pass_on(client: Client, mut reports: watch::Receiver<Attention>) {
    let mut lookout: Option<Lookout> = None;
    while reports.changed().await.is_ok() {
        let attention = reports.borrow_and_update().clone();
        if lookout.is_none() {
            lookout = client.lookout().await.ok();
        }
        if let Some(open) = &mut lookout
            && open.report(&attention).await.is_err()
        {
            lookout = None;
        }
    }
}
