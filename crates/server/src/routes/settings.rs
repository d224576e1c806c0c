use axum::extract::State;
use loompad_protocol::{
    Agent, AgentCommand, AgentId, Checkup, Model, NewAgent, NewSetting, NewTrial, Origin, Setting,
    Trial,
};

use crate::App;
use crate::access::{Caller, Terminal};
use crate::extract::{Answer, Json, Path};

/// List the agents that can be named in a folder.
#[utoipa::path(post, path = "/v1/agents", request_body = Origin, responses((status = OK, body = Vec<Agent>)))]
pub async fn list_agents(
    State(app): State<App>,
    caller: Caller,
    Json(origin): Json<Origin>,
) -> Answer<Vec<Agent>> {
    caller.check_origin(&app, &origin).await?;
    Ok(Json(app.engine.agents(origin).await?))
}

/// Check each agent's program, without a model call.
#[utoipa::path(post, path = "/v1/checkups", request_body = Origin, responses((status = OK, body = Vec<Checkup>)))]
pub async fn check_agents(
    State(app): State<App>,
    caller: Caller,
    Json(origin): Json<Origin>,
) -> Answer<Vec<Checkup>> {
    caller.check_origin(&app, &origin).await?;
    Ok(Json(app.engine.checkups(origin).await?))
}

/// Start an agent to ask which models it offers.
#[utoipa::path(
    post, path = "/v1/agents/{agent}/models", params(("agent" = AgentId, Path)),
    request_body = Origin, responses((status = OK, body = Vec<Model>))
)]
pub async fn list_models(
    State(app): State<App>,
    caller: Caller,
    Path(agent): Path<AgentId>,
    Json(origin): Json<Origin>,
) -> Answer<Vec<Model>> {
    caller.check_origin(&app, &origin).await?;
    Ok(Json(app.engine.models(&agent, origin).await?))
}

/// Try an agent's handshake, and on request one turn, in a scratch folder.
#[utoipa::path(
    post, path = "/v1/agents/{agent}/trial", params(("agent" = AgentId, Path)),
    request_body = NewTrial, responses((status = OK, body = Trial))
)]
pub async fn try_agent(
    State(app): State<App>,
    _: Terminal,
    Path(agent): Path<AgentId>,
    Json(trial): Json<NewTrial>,
) -> Answer<Trial> {
    Ok(Json(app.engine.try_agent(&agent, trial).await?))
}

/// Start an agent to ask for its own commands and skills.
#[utoipa::path(
    post, path = "/v1/agents/{agent}/commands", params(("agent" = AgentId, Path)),
    request_body = Origin, responses((status = OK, body = Vec<AgentCommand>))
)]
pub async fn list_commands(
    State(app): State<App>,
    caller: Caller,
    Path(agent): Path<AgentId>,
    Json(origin): Json<Origin>,
) -> Answer<Vec<AgentCommand>> {
    caller.check_origin(&app, &origin).await?;
    Ok(Json(app.engine.commands(&agent, origin).await?))
}

/// Add an agent to the user's config.
#[utoipa::path(
    put, path = "/v1/agents/{agent}", params(("agent" = AgentId, Path)),
    request_body = NewAgent, responses((status = OK))
)]
pub async fn add_agent(
    State(app): State<App>,
    _: Terminal,
    Path(name): Path<AgentId>,
    Json(agent): Json<NewAgent>,
) -> Answer<()> {
    Ok(Json(app.engine.add_agent(&name, agent)?))
}

/// Remove an agent from the user's config.
#[utoipa::path(delete, path = "/v1/agents/{agent}", params(("agent" = AgentId, Path)), responses((status = OK)))]
pub async fn remove_agent(
    State(app): State<App>,
    _: Terminal,
    Path(name): Path<AgentId>,
) -> Answer<()> {
    Ok(Json(app.engine.remove_agent(&name)?))
}

/// List the settings in force in a folder.
#[utoipa::path(post, path = "/v1/settings", request_body = Origin, responses((status = OK, body = Vec<Setting>)))]
pub async fn list_settings(
    State(app): State<App>,
    _: Terminal,
    Json(origin): Json<Origin>,
) -> Answer<Vec<Setting>> {
    Ok(Json(app.engine.settings(&origin).await?))
}

/// Set a key in the user's config.
#[utoipa::path(
    put, path = "/v1/settings/{key}", params(("key" = String, Path)),
    request_body = NewSetting, responses((status = OK))
)]
pub async fn set(
    State(app): State<App>,
    _: Terminal,
    Path(key): Path<String>,
    Json(setting): Json<NewSetting>,
) -> Answer<()> {
    Ok(Json(app.engine.set(&key, Some(&setting.value)).await?))
}

/// Remove a key from the user's config.
#[utoipa::path(delete, path = "/v1/settings/{key}", params(("key" = String, Path)), responses((status = OK)))]
pub async fn unset(State(app): State<App>, _: Terminal, Path(key): Path<String>) -> Answer<()> {
    Ok(Json(app.engine.set(&key, None).await?))
}
