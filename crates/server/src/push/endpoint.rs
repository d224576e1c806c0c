//! A push service's address, and the one request that the daemon makes of it.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::Full;
use hyper::body::Bytes;
use hyper::header::{AUTHORIZATION, CONTENT_ENCODING, CONTENT_TYPE, HOST};
use hyper::{Request, StatusCode, Uri};
use hyper_util::rt::TokioIo;
use loompad_protocol::{Code, Problem};
use tokio::net::TcpStream;
use tokio::task::spawn_blocking;
use tokio::time::timeout;
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::{self, ClientConfig, RootCertStore};

/// Those of Chrome and its kin, Safari, Firefox and Edge. A leading dot stands for any name below.
const SERVICES: [&str; 5] = [
    "fcm.googleapis.com",
    "jmt17.google.com",
    ".push.apple.com",
    ".push.services.mozilla.com",
    ".notify.windows.com",
];

const ENDPOINT_BYTES: usize = 4_096;
const DEADLINE: Duration = Duration::from_secs(10);

/// How long a push waits for a device that is off.
const KEPT_SECONDS: u32 = 24 * 60 * 60;

/// A device chooses it, so it is held to push services. Otherwise any device could have the daemon
/// call whatever else this machine can reach.
pub struct Endpoint {
    host: String,
    port: u16,
    path: String,
}

impl Endpoint {
    /// `more_hosts` is asked only about a host that is not a browser's own.
    pub fn parse(
        url: &str,
        more_hosts: impl FnOnce() -> Result<Vec<String>, Problem>,
    ) -> Result<Self, Problem> {
        let endpoint = Self::of_https(url).ok_or_else(|| {
            Problem::new(Code::Invalid, "a push endpoint has to be a plain https address")
        })?;
        let authority = endpoint.authority();
        let is_it = |it: &&str| *it == authority || it.starts_with('.') && authority.ends_with(it);
        if SERVICES.iter().any(is_it) || more_hosts()?.contains(&authority) {
            return Ok(endpoint);
        }
        Err(Problem::new(
            Code::Invalid,
            format!("{authority} is not a push service that Loom knows"),
        )
        .hint(format!(
            "If you trust it, run `loom config set notify.push_hosts '[\"{authority}\"]'`."
        )))
    }

    fn of_https(url: &str) -> Option<Self> {
        let uri: Uri = Some(url).filter(|url| url.len() <= ENDPOINT_BYTES)?.parse().ok()?;
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-.:".contains(&byte);
        (uri.scheme_str()? == "https" && uri.authority()?.as_str().bytes().all(is_plain)).then_some(
            Self {
                host: uri.host()?.to_ascii_lowercase(),
                port: uri.port_u16().unwrap_or(443),
                path: uri.path_and_query()?.to_string(),
            },
        )
    }

    pub fn authority(&self) -> String {
        if self.port == 443 { self.host.clone() } else { format!("{}:{}", self.host, self.port) }
    }

    /// Gives the status of the answer, or why there was none. A redirect is not followed.
    pub async fn post(&self, authorization: &str, body: Vec<u8>) -> Result<StatusCode, String> {
        match timeout(DEADLINE, self.exchange(authorization, body)).await {
            Ok(status) => status.map_err(|error| error.to_string()),
            Err(_) => Err(format!("no answer in {} seconds", DEADLINE.as_secs())),
        }
    }

    async fn exchange(
        &self,
        authorization: &str,
        body: Vec<u8>,
    ) -> Result<StatusCode, Box<dyn Error + Send + Sync>> {
        let request = Request::post(&self.path)
            .header(HOST, self.authority())
            .header(AUTHORIZATION, authorization)
            .header(CONTENT_TYPE, "application/octet-stream")
            .header(CONTENT_ENCODING, "aes128gcm")
            .header("ttl", KEPT_SECONDS)
            .header("urgency", "high")
            .body(Full::new(Bytes::from(body)))?;
        let connector = spawn_blocking(connector).await??;
        let stream = TcpStream::connect((self.host.as_str(), self.port)).await?;
        let stream = connector.connect(self.host.clone().try_into()?, stream).await?;
        let (mut sender, connection) =
            hyper::client::conn::http1::handshake(TokioIo::new(stream)).await?;
        // The connection is driven here, so that it ends with this call. Should it end first, the
        // request has its answer or its error.
        let drive = async {
            _ = connection.await;
            std::future::pending().await
        };
        tokio::select! {
            response = sender.send_request(request) => Ok(response?.status()),
            never = drive => never,
        }
    }
}

/// Pushes are rare, so the system's certificates are read for each and not kept in memory.
#[expect(deprecated, reason = "ring has no post-quantum exchange, but is small and needs no CMake")]
fn connector() -> Result<TlsConnector, rustls::Error> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    let config =
        ClientConfig::builder_with_provider(rustls::crypto::ring::default_provider().into())
            .with_safe_default_protocol_versions()?;
    Ok(Arc::new(config.with_root_certificates(roots).with_no_client_auth()).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_https_to_a_push_service_is_an_endpoint() {
        let parse = |url| Endpoint::parse(url, || Ok(vec!["push.example:8443".to_owned()]));
        for url in [
            "https://fcm.googleapis.com/fcm/send/a:b",
            "https://web.push.apple.com/QG",
            "https://updates.push.services.mozilla.com:443/wpush/v2/g",
            "https://WNS2-par02p.notify.windows.com/w/?token=B%2b",
            "https://push.example:8443/1",
        ] {
            assert!(parse(url).is_ok(), "{url}");
        }
        for url in [
            "",
            "/fcm/send",
            "http://fcm.googleapis.com/1",
            "https://fcm.googleapis.com:8443/1",
            "https://fcm.googleapis.com.site.invalid/1",
            "https://fcm.googleapis.com@site.invalid/1",
            "https://site.invalid@fcm.googleapis.com/1",
            "https://site.invalid/.push.apple.com",
            "https://notpush.apple.com/1",
            "https://push.example/1",
            "https://127.0.0.1/1",
            "https://[::1]/1",
        ] {
            assert!(parse(url).is_err(), "{url}");
        }
    }
}
