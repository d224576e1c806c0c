//! The API. One table gives both the router and the OpenAPI spec, so they cannot drift apart.

mod board;
mod bridges;
mod browsing;
mod changes;
mod chats;
mod comparisons;
mod daemon;
mod devices;
mod github;
mod helper;
mod imports;
mod log;
mod lookups;
mod memories;
mod native_ui;
mod notifications;
mod projects;
mod receipts;
mod requests;
mod routing;
mod settings;
#[cfg(test)]
mod spec;
mod storage;
mod terminals;

use axum::Router;
use axum::extract::OriginalUri;
use axum::handler::Handler;
use axum::http::Method;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use loompad_protocol::{Code, Problem, limits};
use utoipa::Path;

use crate::App;
use crate::endpoint::Endpoint;
use crate::extract::Refusal;

/// JSON can spend six bytes on one byte of text.
const JSON_BYTES: usize = 7 * limits::MESSAGE_BYTES;

/// For the calls that need no token.
const STRANGERS_BYTES: usize = 2_000;

const SPEC: &str = include_str!("../../openapi.json");

pub fn router() -> Router<App> {
    ENDPOINTS
        .iter()
        .fold(Router::new(), |router, endpoint| endpoint.add_to(router))
        .route("/v1/openapi.json", get(async || ([(CONTENT_TYPE, "application/json")], SPEC)))
        .fallback(unknown)
        .method_not_allowed_fallback(unknown)
}

/// Lists the handlers, with the size of body of those that have a limit of their own.
macro_rules! table {
    ($($module:ident::$handler:ident $(<= $bytes:expr)?,)+) => {
        #[cfg(test)]
        #[derive(utoipa::OpenApi)]
        #[openapi(paths($($module::$handler),+))]
        struct Operations;

        const ENDPOINTS: &[Endpoint] = pastey::paste! {
            &[$(Endpoint {
                path: $module::[<__path_ $handler>]::path,
                methods: $module::[<__path_ $handler>]::methods,
                body_bytes: [$($bytes,)? JSON_BYTES][0],
                serve: |request, app| Handler::call($module::$handler, request, app),
            }),+]
        };
    };
}

table! {
    daemon::health,
    daemon::stop,
    daemon::tailnet,
    daemon::switch_tailnet,
    devices::list_devices,
    devices::own_device,
    devices::add_device,
    devices::revoke_device,
    devices::pair,
    devices::pairing_end,
    devices::withdraw_pairing,
    devices::sign_in <= STRANGERS_BYTES,
    devices::prove <= STRANGERS_BYTES,
    notifications::push_state,
    notifications::subscribe_to_push,
    notifications::unsubscribe_from_push,
    notifications::ping_device,
    notifications::presence,
    notifications::desktop_alerts,
    settings::list_agents,
    settings::check_agents,
    settings::list_models,
    settings::try_agent,
    settings::list_commands,
    settings::add_agent,
    settings::remove_agent,
    settings::list_settings,
    settings::set,
    settings::unset,
    projects::enter,
    projects::locate,
    projects::list_projects,
    projects::remove_project,
    projects::relink,
    projects::rename_project,
    projects::status,
    projects::find_files,
    board::overview,
    board::list_cards,
    log::events,
    log::stream,
    log::packet,
    log::search,
    log::usage,
    imports::import <= limits::IMPORT_BYTES as usize,
    imports::list_imports,
    imports::list_native_sessions,
    imports::adopt,
    chats::list_chats,
    chats::create_chat,
    chats::current_chat,
    chats::delete_chat,
    chats::select_chat,
    chats::fork_chat,
    chats::rename_chat,
    chats::list_pins,
    chats::pin,
    chats::unpin,
    chats::ledger,
    chats::topics,
    chats::edit_ledger,
    requests::upload <= limits::ATTACHMENT_BYTES,
    requests::download,
    requests::send,
    requests::retry,
    requests::preview,
    requests::handoff,
    requests::interrupt,
    requests::revise,
    requests::cancel,
    requests::reply,
    receipts::list_omissions,
    receipts::pin_event,
    routing::list_routes,
    routing::start_route,
    routing::route,
    routing::resume_route,
    routing::abort_route,
    native_ui::open_native_ui,
    memories::remember <= 7 * limits::MEMORY_IMPORT_BYTES,
    memories::list_memories,
    memories::edit_memory,
    memories::forget_memory,
    memories::memory_history,
    helper::helper_status,
    helper::switch_helper_on,
    helper::switch_helper_off,
    helper::recap,
    lookups::look_up_as_agent,
    lookups::look_up,
    storage::export,
    storage::integrity,
    storage::rebuild,
    storage::back_up,
    storage::restore,
    bridges::list_bridges,
    bridges::add_bridge,
    bridges::remove_bridge,
    comparisons::create_worktree,
    comparisons::list_worktrees,
    comparisons::compare,
    comparisons::list_comparisons,
    comparisons::show_comparison,
    comparisons::candidate_diff,
    comparisons::tell_candidates,
    comparisons::pick,
    comparisons::discard,
    changes::diff,
    changes::undo,
    changes::sync_memories,
    browsing::list_folder,
    browsing::read_file,
    browsing::search_text,
    browsing::git_status,
    browsing::git_diff,
    terminals::list_terminals,
    terminals::open_terminal,
    terminals::close_terminal,
    terminals::join_terminal,
    github::list_tickets,
    github::draft_task,
    github::board,
    github::refresh_pulls,
}

async fn unknown(method: Method, OriginalUri(uri): OriginalUri) -> Refusal {
    let problem = Problem::new(Code::NotFound, format!("the API has no {method} {}", uri.path()));
    problem.hint("It is described at /v1/openapi.json.").into()
}
