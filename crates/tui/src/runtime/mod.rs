//! The loop that feeds the app, and carries out its effects. All I/O is here.

mod attachments;
mod attention;
mod clipboard;
mod drafts;
mod link;
mod orders;
mod programs;
mod queries;
mod signals;
mod terminal;

use std::collections::HashMap;
use std::io;
use std::mem::{Discriminant, discriminant};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use loompad_client::{Home, Result};
use loompad_display::words::now;
use loompad_protocol::{ChatId, Code, Origin, Place, Problem};
use rustix::process::{Signal, kill_current_process_group};
use tokio::sync::mpsc::{self, Receiver, Sender, UnboundedSender};
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{Instant, sleep_until, timeout};

use self::attention::Gaze;
use self::drafts::Drafts;
use self::link::Link;
use self::orders::Placed;
use self::signals::Signals;
use self::terminal::Terminal;
use crate::app::App;
use crate::effect::{Effect, Query};
use crate::input::{Input, Outcome};
use crate::scene::Site;

/// A key, and the daemon's answer to it, are drawn at once. All else is drawn at most this often.
const FRAME_TIME: Duration = Duration::from_millis(16);
/// How long quitting waits for the daemon to acknowledge what was sent.
const PARTING_TIME: Duration = Duration::from_secs(3);
/// While this many inputs are unread, the daemon's feeds are not read either.
const INBOX: usize = 64;

pub struct Options {
    pub home: Home,
    /// The `loom` binary.
    pub program: PathBuf,
    pub origin: Origin,
    pub place: Place,
    /// In place of the tree's current one.
    pub chat: Option<ChatId>,
}

/// How things stood when the user left.
pub struct Farewell {
    pub chat: Option<ChatId>,
    /// Chats in all projects.
    pub working: u32,
    pub needs_you: u32,
    /// What the user had written and not sent.
    pub draft: Option<String>,
    /// Why that could not be saved.
    pub trouble: Option<Problem>,
    pub was_signalled: bool,
}

/// Shows the UI until the user quits. The daemon must be running.
pub async fn run(Options { home, program, origin, place, chat }: Options) -> Result<Farewell> {
    let Place { project, tree, path, folder, chat: current } = place;
    let first_site = Site { project, tree, path, folder, chat: current };
    let link = Arc::new(Link { home, program, origin, first_site });
    let site = match chat.or(current) {
        Some(chat) => queries::locate(&link, &link.first_site, chat).await?,
        None => link.first_site.clone(),
    };
    let unusable =
        |error| Problem::new(Code::Internal, format!("cannot use the terminal: {error}"));
    Runtime::start(link, site).map_err(unusable)?.run().await.map_err(unusable)
}

struct Runtime {
    app: App,
    link: Arc<Link>,
    terminal: Terminal,
    signals: Signals,
    drafts: Drafts,
    gaze: Gaze,
    /// The overview, and the outcomes of orders.
    inbox: Receiver<Input>,
    orders: UnboundedSender<Placed>,
    visit: Visit,
}

/// The stay in one chat. Its tasks and all that they have yet to deliver end with it.
struct Visit {
    number: u64,
    site: Site,
    sender: Sender<Input>,
    inbox: Receiver<Input>,
    tasks: JoinSet<Option<()>>,
    queries: HashMap<Discriminant<Query>, AbortHandle>,
}

impl Runtime {
    fn start(link: Arc<Link>, site: Site) -> io::Result<Self> {
        let signals = Signals::catch()?;
        let (drafts, draft) = Drafts::open(&link.home, &link.first_site);
        let (sender, inbox) = mpsc::channel(INBOX);
        let (orders, placed) = mpsc::unbounded_channel();
        tokio::spawn(orders::work(link.clone(), placed, sender.clone()));
        let feed = link.clone();
        tokio::spawn(async move { feed.follow_overview(sender).await });
        let (app, visit) = (App::new(site.clone(), draft, now()), Visit::new(0, site));
        let gaze = Gaze::start(link.client());
        Ok(Self {
            app,
            link,
            terminal: Terminal::take()?,
            signals,
            drafts,
            gaze,
            inbox,
            orders,
            visit,
        })
    }

    async fn run(mut self) -> io::Result<Farewell> {
        let ending = self.serve().await;
        let Self { mut app, terminal, drafts, mut inbox, .. } = self;
        drop(terminal);
        let acknowledged = async {
            while app.is_sending()
                && let Some(input) = inbox.recv().await
            {
                app.update(input, now());
            }
        };
        _ = timeout(PARTING_TIME, acknowledged).await;
        let draft = app.unsent();
        let trouble = drafts.close(&draft).map_err(cannot("save the draft")).err();
        let draft = (!draft.is_empty()).then(|| draft.whole());
        let (scene, was_signalled) = (app.scene(), ending?);
        let (working, needs_you) = (scene.totals().working, scene.totals().needs_you);
        Ok(Farewell { chat: scene.site.chat, working, needs_you, draft, trouble, was_signalled })
    }

    /// Returns whether a signal ended it.
    async fn serve(&mut self) -> io::Result<bool> {
        let mut keyboard = Terminal::keyboard();
        let (mut drawn_at, mut is_stale) = (Instant::now() - FRAME_TIME, true);
        loop {
            if is_stale && drawn_at.elapsed() >= FRAME_TIME {
                self.terminal.draw(|canvas| self.app.draw(canvas))?;
                (drawn_at, is_stale) = (Instant::now(), false);
            }
            if self.carry_out_effects().await? {
                return Ok(false);
            }
            let until = |time: i64| {
                Instant::now() + Duration::from_millis((time - now()).max(0).unsigned_abs())
            };
            let frame = is_stale.then_some(drawn_at + FRAME_TIME);
            let alarm = frame.into_iter().chain(self.app.next_tick().map(until)).min();
            let input = tokio::select! {
                biased;
                () = self.signals.next() => return Ok(true),
                typed = keyboard.recv() => {
                    let Some(mut typed) = typed else { return Ok(false) };
                    self.gaze.stir(typed.focus, &self.visit.site);
                    for input in typed.inputs.drain(..) {
                        self.app.update(input, now());
                        if self.carry_out_effects().await? {
                            return Ok(false);
                        }
                    }
                    drawn_at = Instant::now() - FRAME_TIME;
                    Input::Tick
                }
                () = sleep_until(alarm.unwrap_or(drawn_at)), if alarm.is_some() => Input::Tick,
                Some(input) = self.inbox.recv() => input,
                Some(input) = self.visit.inbox.recv() => input,
            };
            if matches!(input, Input::Answer(_) | Input::Outcome(_)) {
                drawn_at = Instant::now() - FRAME_TIME;
            }
            self.app.update(input, now());
            is_stale = true;
        }
    }

    /// Returns whether to quit.
    async fn carry_out_effects(&mut self) -> io::Result<bool> {
        for effect in self.app.take_effects() {
            let outcome = match effect {
                Effect::Quit => return Ok(true),
                Effect::Follow(site) => {
                    self.visit = Visit::new(self.visit.number + 1, site);
                    self.visit.follow(self.link.clone());
                    self.gaze.stir(None, &self.visit.site);
                    Ok(())
                }
                Effect::Query(query) => {
                    self.visit.ask(self.link.clone(), query);
                    Ok(())
                }
                Effect::Order(order) => {
                    let (site, visit) = (self.visit.site.clone(), self.visit.number);
                    _ = self.orders.send(Placed { order, site, visit });
                    Ok(())
                }
                Effect::SaveDraft(draft) => {
                    self.drafts.save(&draft).map_err(cannot("save the draft"))
                }
                Effect::Attach { paths, pasted } => self.attach(&paths, pasted),
                Effect::PasteImage => self.paste_image().await,
                Effect::Redraw => Ok(self.terminal.clear()?),
                Effect::Copy(text) => clipboard::copy(text).map_err(cannot("copy that")),
                Effect::CaptureMouse(wanted) => Ok(self.terminal.capture_mouse(wanted)?),
                Effect::Edit(text) => {
                    let edited =
                        self.lend(|_| programs::edit(&text))?.map_err(cannot("edit the draft"));
                    edited.map(|text| self.app.update(Input::Edited(text), now()))
                }
                Effect::Run(arguments) => {
                    let cwd = self.visit.site.cwd();
                    let run = |link: &Link| programs::run_loom(&link.program, &arguments, &cwd);
                    self.lend(run)?.map_err(cannot("run that"))
                }
                Effect::Suspend => {
                    let stop = |_: &Link| {
                        kill_current_process_group(Signal::TSTP).map_err(io::Error::from)
                    };
                    self.lend(stop)?.map_err(cannot("suspend"))
                }
            };
            if let Err(problem) = outcome {
                self.app.update(Input::Outcome(Outcome::Failed(problem)), now());
            }
        }
        Ok(false)
    }

    /// This is settled before the next key, which may be the Enter that sends them.
    fn attach(&mut self, paths: &[PathBuf], pasted: Option<String>) -> Result<()> {
        let check = |path: &PathBuf| attachments::check(&self.visit.site.cwd(), path);
        let input = match paths.iter().map(check).collect() {
            Ok(paths) => Input::Attachable(paths),
            Err(problem) => Input::Unattachable(pasted.ok_or(problem)?),
        };
        self.app.update(input, now());
        Ok(())
    }

    async fn paste_image(&mut self) -> Result<()> {
        let png = clipboard::image().await?;
        let path = self.drafts.keep_image(&png).map_err(cannot("keep the image"))?;
        self.attach(&[path], None)
    }

    /// The draft is saved first, since the user may never come back.
    fn lend<T>(&mut self, borrower: impl FnOnce(&Link) -> T) -> io::Result<T> {
        self.app.draft_to_save().map(|draft| self.drafts.save(&draft));
        self.gaze.stir(Some(false), &self.visit.site);
        self.terminal.lend();
        let outcome = borrower(&self.link);
        self.signals.overlook_keyboard();
        self.terminal.resume().map(|()| outcome)
    }
}

impl Visit {
    fn new(number: u64, site: Site) -> Self {
        let (sender, inbox) = mpsc::channel(INBOX);
        Self { number, site, sender, inbox, tasks: JoinSet::new(), queries: HashMap::new() }
    }

    fn follow(&mut self, link: Arc<Link>) {
        let (site, inbox) = (self.site.clone(), self.sender.clone());
        self.tasks.spawn(async move { link.follow_chat(&site, site.chat?, inbox).await });
    }

    fn ask(&mut self, link: Arc<Link>, query: Query) {
        while self.tasks.try_join_next().is_some() {}
        let (kind, site, inbox) = (discriminant(&query), self.site.clone(), self.sender.clone());
        let task = self.tasks.spawn(async move {
            let answer = queries::answer(&link, &site, query.clone()).await;
            inbox
                .send(answer.map_or_else(|it| Input::Unanswered(query, it), Input::Answer))
                .await
                .ok()
        });
        if let Some(earlier) = self.queries.insert(kind, task) {
            earlier.abort();
        }
    }
}

fn cannot(deed: &'static str) -> impl FnOnce(io::Error) -> Problem {
    move |error| Problem::new(Code::Storage, format!("cannot {deed}: {error}"))
}
