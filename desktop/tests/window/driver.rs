//! As much of WebDriver as the tests need.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use loompad_testkit::wait_until;
use serde_json::{Value, json};

pub const ENTER: &str = "\u{e007}";

/// One launch of the window.
pub struct Page {
    port: u16,
    session: String,
}

impl Page {
    pub fn launch(port: u16, program: &str) -> Self {
        wait_until("the driver listens", || TcpStream::connect(("127.0.0.1", port)).is_ok());
        let wanted = json!({ "webkitgtk:browserOptions": { "binary": program, "args": [] } });
        let made = post(port, "/session", &json!({ "capabilities": { "alwaysMatch": wanted } }));
        let session = made["sessionId"].as_str().unwrap_or_else(|| panic!("no session: {made}"));
        Self { port, session: session.to_owned() }
    }

    /// The value of a JavaScript expression, once it has resolved.
    pub fn eval(&self, expression: &str) -> Value {
        self.call("execute/sync", &json!({ "script": format!("return {expression}"), "args": [] }))
    }

    pub fn url(&self) -> String {
        self.eval("location.href").as_str().unwrap_or_default().to_owned()
    }

    /// Waits for an element, and gives its path in the driver.
    #[track_caller]
    pub fn find(&self, xpath: &str) -> String {
        let mut id = None;
        wait_until(&format!("the page has {xpath}"), || {
            let found = self.call("element", &json!({ "using": "xpath", "value": xpath }));
            id = found["element-6066-11e4-a52e-4f735466cecf"].as_str().map(str::to_owned);
            id.is_some()
        });
        format!("element/{}", id.unwrap())
    }

    #[track_caller]
    pub fn shows(&self, text: &str) {
        self.find(&format!("//body[contains(., \"{text}\")]"));
    }

    /// Clicks the last button or link with that label, or whose text begins so.
    #[track_caller]
    pub fn click(&self, name: &str) {
        let named = format!("[@aria-label='{name}' or starts-with(normalize-space(), '{name}')]");
        self.act(&format!("((//button | //a){named})[last()]"), "click", &json!({}));
    }

    #[track_caller]
    pub fn type_in(&self, xpath: &str, text: &str) {
        self.act(xpath, "value", &json!({ "text": text }));
    }

    #[track_caller]
    fn act(&self, xpath: &str, action: &str, body: &Value) {
        wait_until(&format!("{xpath} takes a {action}"), || {
            self.call(&format!("{}/{action}", self.find(xpath)), body)["error"].is_null()
        });
    }

    fn call(&self, path: &str, body: &Value) -> Value {
        post(self.port, &format!("/session/{}/{path}", self.session), body)
    }
}

fn post(port: u16, path: &str, body: &Value) -> Value {
    let (mut stream, body) = (TcpStream::connect(("127.0.0.1", port)).unwrap(), body.to_string());
    stream.set_read_timeout(Some(loompad_testkit::PATIENCE)).unwrap();
    let head = format!("Host: 127.0.0.1:{port}\r\nContent-Length: {}", body.len());
    stream.write_all(format!("POST {path} HTTP/1.1\r\n{head}\r\n\r\n{body}").as_bytes()).unwrap();
    let mut answer = BufReader::new(stream);
    let head = answer.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
    let length = head.filter_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok()).last();
    serde_json::from_reader::<_, Value>(answer.take(length.unwrap())).unwrap()["value"].take()
}
