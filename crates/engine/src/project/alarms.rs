//! What happens by the clock, and telling the user of what happens while they are away.

use loompad_protocol::{Body, Code, Millis, Outage, Reason};
use loompad_store::{NewEvent, Request, Stage};

use super::ProjectActor;
use super::retries::release;
use crate::config::Notify;
use crate::notify::Notification;
use crate::{Result, now};

impl ProjectActor {
    pub(super) fn set_alarm(&mut self) -> Result<()> {
        let resets = self.store().outages()?.into_iter().filter_map(|outage| reset_time(&outage));
        let midnights =
            self.store().open_requests()?.into_iter().filter_map(|it| release_time(&it));
        self.alarm = resets.chain(midnights).min();
        Ok(())
    }

    pub(super) fn ring_alarm(&mut self) -> Result<()> {
        let now = now();
        let is_due = |time: Option<Millis>| time.is_some_and(|time| time <= now);
        if !is_due(self.alarm) {
            return Ok(());
        }
        self.alarm = None;
        for outage in self.store().outages()?.iter().filter(|outage| is_due(reset_time(outage))) {
            self.journal
                .record(NewEvent::in_chat(outage.chat, Body::LimitReset).agent(&outage.agent));
        }
        self.release(|request| is_due(release_time(request)))
    }

    /// Gives the requests that a ceiling or a cap holds another try, since the config has changed.
    pub(crate) fn reconsider_holds(&mut self) -> Result<()> {
        self.release(|request| {
            matches!(
                request.stage,
                Stage::Held { reason: Reason::Room(_) | Reason::DailyCap { .. }, .. }
            )
        })
    }

    fn release(&mut self, is_due: impl Fn(&Request) -> bool) -> Result<()> {
        for request in self.store().open_requests()?.into_iter().filter(is_due) {
            self.journal.record(release(&request));
        }
        self.queue_is_stale = true;
        self.journal.flush()
    }

    pub(super) fn raise_alerts(&mut self) {
        for (alert, event) in std::mem::take(&mut self.journal.alerts) {
            let raise = || -> Result<()> {
                if self.needs_no_alert(&event)? {
                    return Ok(());
                }
                let chat = self.chat(event.chat.unwrap_or_default())?;
                let (tree, config) = (self.tree(&chat.tree)?.path, self.config(&chat.tree)?);
                let notification = Notification { alert, tree, title: chat.title, event };
                let project = self.folder.file_name().unwrap_or_default().to_string_lossy();
                let bulletin = notification.bulletin(project.into_owned().into());
                // Sending fails unless a window is there to show it in the daemon's place.
                let desktop = config.notify.desktop
                    && self.host.desktop_alerts.send(bulletin.push.clone()).is_err();
                _ = self.host.bulletins.send(bulletin);
                notification
                    .send(Notify { desktop, ..config.notify }, self.environment(&chat.tree));
                Ok(())
            };
            _ = raise().inspect_err(|problem| tracing::warn!(%problem, "cannot notify"));
        }
    }
}

fn reset_time(outage: &Outage) -> Option<Millis> {
    outage.problem.until.filter(|_| outage.problem.code == Code::Limited && !outage.over)
}

fn release_time(request: &Request) -> Option<Millis> {
    match request.stage {
        Stage::Held { reason: Reason::DailyCap { until, .. }, .. } => Some(until),
        _ => None,
    }
}
