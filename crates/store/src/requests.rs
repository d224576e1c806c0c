//! Reading requests, their runs, and what those ask of the user.

use loompad_protocol::{
    AgentId, Body, CHECKER, ChatId, Delivery, EventId, Millis, Outage, Outcome, Packet, Reason,
    RequestId, RunId, TreeId, TurnOptions,
};
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use crate::sql::{Json, Sql, json};
use crate::{Result, Store};

#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub id: RequestId,
    /// Its `request_queued` event.
    pub queued: EventId,
    pub chat: ChatId,
    pub tree: TreeId,
    pub agent: AgentId,
    pub message: EventId,
    pub options: TurnOptions,
    pub stage: Stage,
}

impl Request {
    /// Whether it runs a route's check, and no agent.
    pub fn is_check(&self) -> bool {
        self.agent.as_str() == CHECKER
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stage {
    Queued,
    Held {
        event: EventId,
        reason: Reason,
    },
    Running {
        run: RunId,
        started: Millis,
    },
    /// Its run was cut, and its agent has yet to say whether it got the prompt.
    InDoubt {
        run: RunId,
    },
    /// It is on its way into another request's run.
    Steering,
    /// It became part of that run.
    Joined,
    Ended(Outcome),
    Cancelled,
}

impl Stage {
    pub fn is_open(self) -> bool {
        !matches!(self, Self::Joined | Self::Ended(_) | Self::Cancelled)
    }

    /// Whether its message is with an agent at this moment.
    pub fn is_under_way(self) -> bool {
        matches!(self, Self::Running { .. } | Self::Steering)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    pub id: RunId,
    pub chat: ChatId,
    pub agent: AgentId,
    /// `None` if the agent could not be started.
    pub epoch: Option<u32>,
    pub delivery: Option<Delivery>,
    pub snapshot: Option<String>,
    pub has_ended: bool,
}

/// An approval or question that nobody has settled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ask {
    pub id: EventId,
    pub chat: ChatId,
    pub run: RunId,
    pub blocking: bool,
}

const REQUESTS: &str = "SELECT requests.*, tree FROM requests JOIN chats ON chats.id = chat";

impl Store {
    pub fn request(&self, id: &RequestId) -> Result<Option<Request>> {
        self.db.first(&format!("{REQUESTS} WHERE requests.id = ?"), [id.as_str()], read_request)
    }

    /// In the order that their messages were sent.
    pub fn open_requests(&self) -> Result<Vec<Request>> {
        self.db.all(&format!("{REQUESTS} WHERE open ORDER BY place, queued"), [], read_request)
    }

    /// The chat's newest request that has had its run.
    pub fn last_ended_request(&self, chat: ChatId) -> Result<Option<Request>> {
        let ended = "chat = ? AND stage -> 'Ended' IS NOT NULL ORDER BY place DESC, queued DESC";
        self.db.first(&format!("{REQUESTS} WHERE {ended}"), [chat.0], read_request)
    }

    /// Whether this is a message that no agent may hear of: one that waits, or was withdrawn.
    pub fn is_withheld(&self, message: EventId) -> Result<bool> {
        let sql = "SELECT NOT told FROM queued_messages WHERE id = ?";
        Ok(self.db.value(sql, [message.0])?.unwrap_or(false))
    }

    pub fn was_queued(&self, message: EventId) -> Result<bool> {
        Ok(self
            .db
            .value("SELECT true FROM queued_messages WHERE id = ?", [message.0])?
            .unwrap_or(false))
    }

    pub fn run(&self, id: RunId) -> Result<Option<Run>> {
        self.db.first("SELECT * FROM runs WHERE id = ?", [id.0], read_run)
    }

    /// The chat's newest run that an agent started on.
    pub fn last_run(&self, chat: ChatId) -> Result<Option<Run>> {
        let sql = "SELECT * FROM runs WHERE chat = ? AND epoch AND agent != ? ORDER BY id DESC";
        self.db.first(sql, params![chat.0, CHECKER], read_run)
    }

    pub fn outages(&self) -> Result<Vec<Outage>> {
        self.db.all("SELECT * FROM outages ORDER BY since", [], |row| {
            Ok(Outage {
                chat: ChatId(row.get("chat")?),
                agent: AgentId(row.get("agent")?),
                since: row.get("since")?,
                problem: json(row, "problem")?,
                over: row.get("over")?,
            })
        })
    }

    /// What a run was sent before the user's text.
    pub fn packet(&self, run: RunId) -> Result<Option<Packet>> {
        let Some(id) = self.db.value("SELECT packet FROM runs WHERE id = ?", [run.0])? else {
            return Ok(None);
        };
        Ok(match self.event(EventId(id))?.map(|event| event.body) {
            Some(Body::PacketPrepared { packet, receipt }) => {
                Some(Packet { text: packet, receipt })
            }
            _ => None,
        })
    }

    pub fn open_asks(&self) -> Result<Vec<Ask>> {
        self.db.all("SELECT * FROM asks ORDER BY id", [], |row| {
            Ok(Ask {
                id: EventId(row.get("id")?),
                chat: ChatId(row.get("chat")?),
                run: RunId(row.get("run")?),
                blocking: row.get("blocking")?,
            })
        })
    }

    /// Whether the user has approved this action for the whole chat.
    pub fn is_granted(&self, chat: ChatId, grant: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM grants WHERE chat = ? AND covers = ?";
        Ok(self.db.value(sql, params![chat.0, grant])?.unwrap_or(false))
    }
}

fn read_request(row: &Row) -> rusqlite::Result<Request> {
    Ok(Request {
        id: RequestId(row.get("id")?),
        queued: EventId(row.get("queued")?),
        chat: ChatId(row.get("chat")?),
        tree: TreeId(row.get("tree")?),
        agent: AgentId(row.get("agent")?),
        message: EventId(row.get("message")?),
        options: json(row, "options")?,
        stage: json(row, "stage")?,
    })
}

fn read_run(row: &Row) -> rusqlite::Result<Run> {
    Ok(Run {
        id: RunId(row.get("id")?),
        chat: ChatId(row.get("chat")?),
        agent: AgentId(row.get("agent")?),
        epoch: row.get("epoch")?,
        delivery: row.get::<_, Option<Json<_>>>("delivery")?.map(|state| state.0),
        snapshot: row.get("snapshot")?,
        has_ended: row.get::<_, Option<Millis>>("ended")?.is_some(),
    })
}
