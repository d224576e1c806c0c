//! The task behind a session, which outlives the process if that has to be started again.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use loompad_protocol::Problem;
use tokio::sync::mpsc;

use super::ledger::Ledger;
use super::run::{Outcome, Run};
use super::{Order, problems};
use crate::supervision::Commands;
use crate::sync::blocking;
use crate::{Adapter, Ending, Launch, Report, Supervisor, Turn};

pub(super) struct Driver {
    pub adapter: &'static dyn Adapter,
    pub orders: mpsc::UnboundedReceiver<Order>,
    pub reports: mpsc::Sender<Report>,
    /// Those of the present process, shared with the session.
    pub commands: Arc<Mutex<Option<Commands>>>,
    pub ledger: Ledger,
    /// Prompts that the agent has not been given yet.
    pub waiting: VecDeque<Turn>,
}

impl Driver {
    pub async fn drive(mut self, supervisor: Supervisor, mut launch: Launch) {
        if launch.resume.as_ref().is_some_and(|resume| resume.unsettled.is_some()) {
            self.settle(launch.clone()).await;
        }
        let problem = loop {
            let outcome = match Run::start(&mut self, &supervisor, &launch) {
                Ok(run) => run.finish().await,
                Err(outcome) => outcome,
            };
            match outcome {
                Outcome::Closed => break None,
                Outcome::Failed(problem) => break Some(problems::with_hint(problem, self.adapter)),
                Outcome::SessionLost if launch.resume.take().is_some() => {}
                Outcome::SessionLost => break Some(problems::lost_session(self.adapter)),
            }
        };
        self.close(problem).await;
    }

    async fn settle(&mut self, launch: Launch) {
        let adapter = self.adapter;
        self.ledger.unsettled = true;
        if let Some(delivery) = blocking(move || adapter.settle(&launch)).await {
            self.ledger.record(Report::Settled(delivery));
        }
    }

    /// Ends the turns that never began.
    pub fn end_waiting(&mut self, ending: &Ending) {
        for _ in self.waiting.drain(..) {
            self.ledger.end_turn(ending.clone());
        }
    }

    pub fn refuse_steer(&mut self, id: String) {
        self.ledger.due.push_back(Report::Steered { id, taken: false });
    }

    async fn close(mut self, problem: Option<Problem>) {
        self.orders.close();
        while let Some(order) = self.orders.recv().await {
            match order {
                Order::Prompt(turn) => self.waiting.push_back(turn),
                Order::Steer { id, .. } => self.refuse_steer(id),
                Order::Reply(..) | Order::ListCommands | Order::Interrupt | Order::Close => {}
            }
        }
        self.end_waiting(&problem.clone().map_or(Ending::Interrupted, Ending::Failed));
        for report in self.ledger.due.drain(..).chain([Report::Closed(problem)]) {
            // An owner that has stopped listening needs no more.
            let _ = self.reports.send(report).await;
        }
    }
}
