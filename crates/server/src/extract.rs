//! axum's extractors, with every rejection as a [`Problem`].

use axum::extract::{self, FromRequest, FromRequestParts, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use loompad_engine::{ProjectActor, ProjectHandle, Workbench};
use loompad_protocol::{ChatId, Code, Problem, ProjectId, TreeId};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

use crate::App;

pub type Answer<T> = Result<Json<T>, Refusal>;

/// A refusal that quotes a huge input keeps this much of each end, where its own words are.
const QUOTED_BYTES: usize = 2_000;

pub struct Refusal(Problem);

impl From<Problem> for Refusal {
    fn from(mut problem: Problem) -> Self {
        problem.hint.iter_mut().chain([&mut problem.message]).for_each(drop_middle);
        Self(problem)
    }
}

fn drop_middle(text: &mut String) {
    if text.len() > 2 * QUOTED_BYTES {
        let end = text.ceil_char_boundary(text.len() - QUOTED_BYTES);
        text.replace_range(text.floor_char_boundary(QUOTED_BYTES)..end, "…");
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = match self.0.code {
            Code::Invalid => StatusCode::BAD_REQUEST,
            Code::Unauthorized => StatusCode::UNAUTHORIZED,
            Code::Forbidden => StatusCode::FORBIDDEN,
            Code::NotFound => StatusCode::NOT_FOUND,
            Code::Conflict | Code::Config => StatusCode::CONFLICT,
            Code::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Code::AgentMissing
            | Code::SignedOut
            | Code::Limited
            | Code::Overloaded
            | Code::ContextFull
            | Code::Silent
            | Code::ProgramFailed
            | Code::AgentFailed => StatusCode::FAILED_DEPENDENCY,
            Code::Storage | Code::Internal => StatusCode::INTERNAL_SERVER_ERROR,
            Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        };
        (status, Json(self.0)).into_response()
    }
}

pub fn malformed(status: StatusCode, cause: String) -> Refusal {
    let code = if status == StatusCode::PAYLOAD_TOO_LARGE { Code::TooLarge } else { Code::Invalid };
    Problem::new(code, cause).hint("The API is described at /v1/openapi.json.").into()
}

/// A caller that hangs up must not leave the work half done.
pub async fn to_its_end<T: Send + 'static>(
    work: impl Future<Output = Result<T, Problem>> + Send + 'static,
) -> Answer<T> {
    let outcome = tokio::spawn(work).await;
    Ok(Json(outcome.map_err(|panic| Problem::new(Code::Internal, panic))??))
}

pub struct Json<T>(pub T);

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        axum::Json(self.0).into_response()
    }
}

impl<T: DeserializeOwned> FromRequest<App> for Json<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, app: &App) -> Result<Self, Refusal> {
        let json = axum::Json::from_request(request, app).await;
        json.map(|json| Self(json.0)).map_err(|cause| malformed(cause.status(), cause.body_text()))
    }
}

macro_rules! from_the_url {
    ($name:ident) => {
        pub struct $name<T>(pub T);

        impl<T: DeserializeOwned + Send> FromRequestParts<App> for $name<T> {
            type Rejection = Refusal;

            async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Refusal> {
                let parsed = extract::$name::from_request_parts(parts, app).await;
                parsed
                    .map(|it| Self(it.0))
                    .map_err(|cause| malformed(cause.status(), cause.body_text()))
            }
        }
    };
}

from_the_url!(Path);
from_the_url!(Query);

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct ProjectPath {
    pub project: ProjectId,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct ChatPath {
    pub chat: ChatId,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct TreePath {
    pub tree: TreeId,
}

/// The project that the path names, opened.
pub struct InProject(pub ProjectHandle);

impl InProject {
    pub async fn call<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut ProjectActor) -> Result<T, Problem> + Send + 'static,
    ) -> Answer<T> {
        Ok(Json(self.0.call(job).await?))
    }
}

impl FromRequestParts<App> for InProject {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Refusal> {
        let Path(ProjectPath { project }) = Path::from_request_parts(parts, app).await?;
        Ok(Self(app.engine.project(&project).await?))
    }
}

/// The tree that the path names.
pub struct InTree(pub Workbench);

impl FromRequestParts<App> for InTree {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Refusal> {
        let InProject(project) = InProject::from_request_parts(parts, app).await?;
        let Path(TreePath { tree }) = Path::from_request_parts(parts, app).await?;
        Ok(Self(project.call(move |actor| actor.workbench(tree)).await?))
    }
}
