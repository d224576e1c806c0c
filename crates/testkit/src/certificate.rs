//! Certificates for the tests' own HTTPS servers.

use std::path::PathBuf;

use crate::Sandbox;

/// A self-signed certificate for one name, and its key. Both are PEM files.
pub(crate) struct Certificate {
    pub file: PathBuf,
    pub key: PathBuf,
}

impl Certificate {
    pub fn new(sandbox: &Sandbox, name: &str) -> Self {
        let path = |extension| sandbox.root().join(format!("certificates/{name}.{extension}"));
        let config = format!(
            "[req]\nprompt=no\ndistinguished_name=name\nx509_extensions=uses\n[name]\nCN={name}\n\
            [uses]\nbasicConstraints=CA:FALSE\nsubjectAltName=DNS:{name}\n"
        );
        let (config, file, key) = (sandbox.write(path("cnf"), config), path("pem"), path("key"));
        let mut openssl = sandbox.command("openssl");
        openssl.args("req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256".split(' '));
        openssl.arg("-config").arg(config).arg("-out").arg(&file).arg("-keyout").arg(&key);
        let made = openssl.output().expect("the tests need openssl");
        assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
        Self { file, key }
    }
}
