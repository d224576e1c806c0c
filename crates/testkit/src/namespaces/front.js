// node front.js ADDRESS SERVE_JSON CERTIFICATE KEY: the HTTPS that `tailscale serve` puts in front of
// a port. As there, requests reach that port from loopback, with their Host unchanged.
const { X509Certificate, createHash } = require("node:crypto");
const { once } = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const https = require("node:https");
const net = require("node:net");
const { pipeline } = require("node:stream");

const [address, config, ...files] = process.argv.slice(2);
const [cert, key] = files.map((file) => fs.readFileSync(file));

function target({ socket }) {
  const served = fs.existsSync(config) ? JSON.parse(fs.readFileSync(config)) : {};
  const proxy = served.Web?.[`${socket.servername}:${socket.localPort}`]?.Handlers["/"]?.Proxy;
  return proxy && new URL(proxy);
}

function forward(request, response) {
  const url = target(request);
  if (!url) return request.socket.destroy();
  const { method, headers, url: path } = request;
  const onward = http.request(url, { method, headers, path, agent: false }, (answer) => {
    pipeline(answer, response.writeHead(answer.statusCode, answer.headers), () => {});
  });
  onward.on("error", () => (response.headersSent ? response.destroy() : response.writeHead(502).end()));
  response.on("close", () => onward.destroy());
  request.pipe(onward);
}

function upgrade(request, socket, early) {
  const url = target(request);
  if (!url) return socket.destroy();
  const onward = net.connect(url.port, url.hostname);
  const headers = Object.entries(request.headers).map((header) => header.join(": "));
  onward.write([`GET ${request.url} HTTP/1.1`, ...headers, "", ""].join("\r\n"));
  onward.write(early);
  pipeline(socket, onward, () => socket.destroy());
  pipeline(onward, socket, () => onward.destroy());
}

const listen = (port) =>
  once(https.createServer({ cert, key }, forward).on("upgrade", upgrade).listen(port, address), "listening");

// Its greeting is the hash by which Chromium can be told to trust the certificate.
Promise.all([443, 8443].map(listen)).then(() => {
  const spki = new X509Certificate(cert).publicKey.export({ type: "spki", format: "der" });
  console.log(JSON.stringify(createHash("sha256").update(spki).digest("base64")));
});
process.stdin.resume().on("close", () => process.exit());
