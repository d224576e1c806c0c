//! Makes the OpenAPI spec. The daemon serves the committed file, since this code takes megabytes.

use std::{env, fs};

use loompad_protocol::{Attention, Frame, Grouping, Opening, Problem, Push, TerminalOrder};
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{self, Content, Ref, ResponseBuilder};

use super::Operations;

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/openapi.json");

#[derive(OpenApi)]
#[openapi(
    info(title = "Loom", description = "The API of Loom's daemon. The Unix socket needs no token."),
    components(schemas(Problem, TerminalOrder, Frame, Grouping, Opening, Attention, Push)),
    security(("token" = []))
)]
struct Api;

fn spec() -> openapi::OpenApi {
    let mut spec = Api::openapi().merge_from(Operations::openapi());
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    spec.components.get_or_insert_default().add_security_scheme("token", bearer);
    let problem = Content::new(Some(Ref::from_schema_name("Problem")));
    let refusal =
        ResponseBuilder::new().description("Refused").content("application/json", problem).build();
    for path in spec.paths.paths.values_mut() {
        for operation in
            [&mut path.get, &mut path.post, &mut path.put, &mut path.delete].into_iter().flatten()
        {
            operation.responses.responses.insert("default".to_owned(), refusal.clone().into());
        }
    }
    spec
}

#[test]
fn the_committed_spec_is_current() {
    let spec = spec().to_pretty_json().unwrap() + "\n";
    if env::var_os("LOOM_WRITE_OPENAPI").is_some() {
        fs::write(FILE, &spec).unwrap();
    }
    assert!(fs::read_to_string(FILE).unwrap() == spec, "run `cargo xtask openapi`");
}

#[test]
fn every_reference_in_the_spec_resolves() {
    let spec = spec();
    let schemas = &spec.components.as_ref().unwrap().schemas;
    for reference in spec.to_json().unwrap().split("#/components/schemas/").skip(1) {
        let name = reference.split('"').next().unwrap();
        assert!(schemas.contains_key(name), "{name} is not in the spec");
    }
}
