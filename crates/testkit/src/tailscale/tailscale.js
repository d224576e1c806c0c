// node tailscale.js NAME ADDRESS ARGUMENTS...: as much of Tailscale's command line as Loom could use.
const fs = require("node:fs");

const [name, address, ...words] = process.argv.slice(2);
const file = (name) => `${__dirname}/${name}.json`;
const read = (name) => (fs.existsSync(file(name)) ? JSON.parse(fs.readFileSync(file(name))) : null);
const print = (value) => console.log(JSON.stringify(value, null, 2));
const state = read("state");
const options = words.filter((word) => word.startsWith("--"));
const flags = Object.fromEntries(options.map((word) => word.slice(2).split("=")));
const [command, target] = words.filter((word) => !options.includes(word));

function fail(message) {
  console.error(message);
  process.exit(1);
}

function status() {
  const states = { signedOut: "NeedsLogin", stopped: "Stopped", awaitingApproval: "NeedsMachineAuth" };
  const known = state !== "signedOut";
  print({
    BackendState: states[state] ?? "Running",
    TailscaleIPs: known ? [address, "fd7a:115c:a1e0::1"] : null,
    Self: { DNSName: known ? `${name}.` : "" },
    CertDomains: known && state !== "noCertificates" ? [name] : null,
    Peer: null,
  });
}

function serve() {
  if (state === "notOperator") fail("sending serve config: Access denied: serve config denied");
  const config = { TCP: {}, Web: {}, ...read("serve") };
  const [port, path] = [flags.https ?? "443", flags["set-path"]];
  const host = `${name}:${port}`;
  const handlers = config.Web[host]?.Handlers ?? {};
  if (target === "off") {
    if (!(path ? handlers[path] : config.Web[host])) fail("error: handler does not exist");
    for (const it of path ? [path] : Object.keys(handlers)) delete handlers[it];
  } else {
    // The real one would stay in the foreground, or wait for a visit to its admin console.
    if (!("bg" in flags) || state === "noCertificates") fail("error: this would never return");
    if (config.TCP[port]?.TCPForward) fail("error: cannot serve web; already serving TCP");
    handlers[path ?? "/"] = { Proxy: target };
  }
  // What is undefined or empty is left out, as Go does.
  const any = (map) => (Object.values(map).some(Boolean) ? map : undefined);
  config.TCP[port] = any(handlers) && { HTTPS: true };
  config.Web[host] = any(handlers) && { Handlers: handlers };
  const json = JSON.stringify({ ...config, TCP: any(config.TCP), Web: any(config.Web) });
  fs.writeFileSync(file(process.pid), json);
  fs.renameSync(file(process.pid), file("serve"));
}

const unknown = Object.keys(flags).find((it) => !["json", "peers", "bg", "https", "set-path"].includes(it));
if (unknown) fail(`flag provided but not defined: -${unknown}`);
if (state === "down") fail("failed to connect to local tailscaled; it doesn't appear to be running");
if (command === "status" && "json" in flags) status();
else if (command === "serve" && target === "status" && "json" in flags) print(read("serve"));
else if (command === "serve" && /^(off$|http:)/.test(target)) serve();
else fail(`tailscale: unknown subcommand: ${words.join(" ")}`);
