//! What Loom learns from Codex before the first turn, and the turn parameters that follow from it.

use loompad_protocol::{Code, Model, Problem, TurnOptions};
use serde::Deserialize;
use serde_json::{Value, json};

use super::policy::Config;
use super::record::{self, Search};
use super::{Codex, PRODUCT, errand};
use crate::{Abilities, Launch, Outbox, Report, ToolServer, errand_model};

/// The calls of the handshake, in order.
#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Initialize,
    ReadConfig,
    ReadAccount,
    ListModels,
    OpenThread,
    /// Only with an unsettled prompt, and once for each page.
    FindPrompt,
    /// Only with a tool server. It is answered once that has started or failed.
    CheckTools,
}

#[derive(Default)]
pub struct Setup {
    pub config: Config,
    pub thread: String,
    offered: Vec<Offer>,
    uses_api_key: bool,
    search: Search,
    has_tools: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Offer {
    model: String,
    display_name: String,
    is_default: bool,
    default_reasoning_effort: Option<String>,
    supported_reasoning_efforts: Vec<Effort>,
    input_modalities: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Effort {
    reasoning_effort: String,
}

impl Setup {
    /// The method and parameters of a step.
    pub fn call(&self, step: Step, launch: &Launch) -> (&'static str, Value) {
        match step {
            Step::Initialize => {
                let client = json!({ "name": "loom", "version": env!("CARGO_PKG_VERSION") });
                // Permission profiles are in the experimental part of the API.
                let capabilities = json!({ "experimentalApi": true });
                ("initialize", json!({ "clientInfo": client, "capabilities": capabilities }))
            }
            Step::ReadConfig => ("config/read", json!({ "cwd": launch.cwd })),
            Step::ReadAccount => ("account/read", json!({})),
            Step::ListModels => ("model/list", json!({ "limit": 1000 })),
            Step::OpenThread => {
                let mut params = self.config.thread_params(launch);
                if let Some(errand) = &launch.errand {
                    let model = errand_model(&Codex, errand.model.as_deref(), &self.models());
                    errand::isolate(&mut params, errand, model.ok());
                }
                let Some(resume) = &launch.resume else { return ("thread/start", params) };
                params["threadId"] = resume.session.as_str().into();
                params["excludeTurns"] = true.into();
                ("thread/resume", params)
            }
            Step::FindPrompt => ("thread/turns/list", self.search.params(&self.thread)),
            Step::CheckTools => {
                let params = json!({
                    "threadId": self.thread, "serverName": ToolServer::NAME, "detail": "toolsAndAuthOnly",
                });
                ("mcpServerStatus/list", params)
            }
        }
    }

    /// Takes the result of a step, and returns the next one, unless the handshake is over.
    pub fn learn(
        &mut self,
        step: Step,
        result: Result<Value, String>,
        launch: &Launch,
        out: &mut Outbox,
    ) -> Result<Option<Step>, Problem> {
        let unsettled = launch.resume.as_ref().and_then(|resume| resume.unsettled.as_deref());
        Ok(match (step, result) {
            (Step::Initialize, Ok(_)) => Some(Step::ReadConfig),
            (Step::ReadConfig, result) => {
                self.config = result
                    .and_then(|it| Config::deserialize(&it["config"]).map_err(|e| e.to_string()))
                    .map_err(|error| PRODUCT.problem(Code::Config, error))?;
                Some(Step::ReadAccount)
            }
            // Turns can run without an answer to either of these.
            (Step::ReadAccount, result) => {
                let result = result.unwrap_or_default();
                if result["requiresOpenaiAuth"] == true && result["account"].is_null() {
                    return Err(PRODUCT.signed_out());
                }
                self.uses_api_key = result["account"]["type"] == "apiKey";
                Some(Step::ListModels)
            }
            (Step::ListModels, result) => {
                self.offered =
                    Vec::deserialize(&result.unwrap_or_default()["data"]).unwrap_or_default();
                Some(Step::OpenThread)
            }
            (Step::OpenThread, Err(error)) if let Some(resume) = &launch.resume => {
                out.report(Report::Settled(record::without_thread(resume, &error)));
                out.session_lost();
                None
            }
            (Step::OpenThread, Ok(result)) => {
                self.learn_thread(&result)?;
                unsettled.map(|_| Step::FindPrompt).or_else(|| self.wind_up(launch, out))
            }
            (Step::FindPrompt, page) => {
                match self.search.read(&page.unwrap_or_default(), unsettled.unwrap_or_default()) {
                    Some(verdict) => {
                        out.report(Report::Settled(verdict));
                        self.wind_up(launch, out)
                    }
                    None => Some(Step::FindPrompt),
                }
            }
            (Step::CheckTools, result) => {
                self.has_tools =
                    result.is_ok_and(|it| it["data"][0]["runtimeStatus"] == "connected");
                out.report(self.ready());
                None
            }
            (_, Err(error)) => return Err(PRODUCT.problem(Code::AgentFailed, error)),
        })
    }

    /// Takes the result of starting or resuming a thread.
    pub fn learn_thread(&mut self, result: &Value) -> Result<(), Problem> {
        self.thread = String::deserialize(&result["thread"]["id"])
            .map_err(|_| PRODUCT.problem(Code::AgentFailed, "it opened no thread"))?;
        Ok(())
    }

    fn wind_up(&self, launch: &Launch, out: &mut Outbox) -> Option<Step> {
        if launch.tools.is_some() {
            return Some(Step::CheckTools);
        }
        out.report(self.ready());
        None
    }

    fn ready(&self) -> Report {
        let own = self.offered.iter().find(|offer| Some(&offer.model) == self.own_model());
        let inputs = own.and_then(|offer| offer.input_modalities.as_ref());
        let images = inputs.is_none_or(|inputs| inputs.iter().any(|input| input == "image"));
        Report::Ready {
            session: self.thread.clone(),
            models: self.models(),
            abilities: Abilities { steering: true, images, tools: self.has_tools },
        }
    }

    fn models(&self) -> Vec<Model> {
        let model = |offer: &Offer| Model {
            id: offer.model.clone(),
            name: offer.display_name.clone(),
            efforts: offer.efforts(),
            default: self.own_model() == Some(&offer.model),
        };
        self.offered.iter().map(model).collect()
    }

    /// The parameters of `turn/start`, but for the input. Model and effort are always named, since
    /// the thread would otherwise keep those of its last turn.
    pub fn turn_params(&self, launch: &Launch, options: &TurnOptions) -> Result<Value, Problem> {
        let model = options.model.as_ref().or(self.own_model());
        let offer = self.offered.iter().find(|offer| Some(&offer.model) == model);
        let efforts = offer.map(Offer::efforts);
        let supported = |effort: &&String| efforts.as_ref().is_none_or(|all| all.contains(effort));
        if let Some(effort) = options.effort.as_ref().filter(|effort| !supported(effort)) {
            return Err(PRODUCT.unknown_effort(effort, &efforts.unwrap_or_default()));
        }
        let own_effort = self.config.model_reasoning_effort.as_ref().filter(supported);
        let usual_effort = offer.and_then(|offer| offer.default_reasoning_effort.as_ref());

        let mut params = self.config.turn_params(launch, options.mode);
        params["threadId"] = json!(self.thread);
        params["cwd"] = json!(launch.cwd);
        params["model"] = json!(model);
        params["effort"] = json!(options.effort.as_ref().or(own_effort).or(usual_effort));
        // Current models give none unasked. With an API key, asking takes a verified organisation.
        if self.config.model_reasoning_summary.is_none() && !self.uses_api_key {
            params["summary"] = "auto".into();
        }
        if let Some(errand) = &launch.errand {
            errand::constrain(&mut params, errand);
        }
        Ok(params)
    }

    fn own_model(&self) -> Option<&String> {
        let usual = self.offered.iter().find(|offer| offer.is_default).map(|offer| &offer.model);
        self.config.model.as_ref().or(usual)
    }
}

impl Offer {
    fn efforts(&self) -> Vec<String> {
        self.supported_reasoning_efforts.iter().map(|it| it.reasoning_effort.clone()).collect()
    }
}
