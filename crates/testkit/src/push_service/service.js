// node service.js CERTIFICATE KEY. It checks a push as a service does (RFC 8030 and 8292), and
// opens it as a browser does (RFC 8291).
const assert = require("node:assert/strict");
const crypto = require("node:crypto");
const { readFileSync } = require("node:fs");
const https = require("node:https");
const { createInterface } = require("node:readline");
const { buffer } = require("node:stream/consumers");

const browsers = new Map();
const deliveries = [];
const decode = (text) => Buffer.from(text, "base64url");
const host = () => `localhost:${server.address().port}`;

function verify(headers) {
  assert.equal(headers.host, host());
  assert.equal(headers["content-encoding"], "aes128gcm");
  assert.ok(Number(headers.ttl) > 0, "the TTL is missing");
  const [, token, key] = headers.authorization.match(/^vapid t=(\S+), ?k=(\S+)$/);
  const [header, claims, signature] = token.split(".");
  const [x, y] = [1, 33].map((at) => decode(key).toString("base64url", at, at + 32));
  const signer = { key: { kty: "EC", crv: "P-256", x, y }, format: "jwk", dsaEncoding: "ieee-p1363" };
  assert.ok(crypto.verify("sha256", Buffer.from(`${header}.${claims}`), signer, decode(signature)));
  assert.equal(JSON.parse(decode(header)).alg, "ES256");
  const { aud, exp, sub } = JSON.parse(decode(claims));
  const hours = (exp - Date.now() / 1000) / 3600;
  assert.equal(aud, `https://${host()}`);
  assert.ok(hours > 0 && hours <= 24, "the token's expiry is out of range");
  assert.match(sub, /^(https|mailto):/);
  return key;
}

function decrypt(body, { ecdh, auth }) {
  assert.ok(body.length <= 4096, "the push is too large");
  const [salt, sender] = [body.subarray(0, 16), body.subarray(21, 21 + body[20])];
  const record = body.subarray(21 + sender.length);
  assert.ok(record.length <= body.readUInt32BE(16), "the record is longer than it says");
  const info = Buffer.concat([Buffer.from("WebPush: info\0"), ecdh.getPublicKey(), sender]);
  const material = crypto.hkdfSync("sha256", ecdh.computeSecret(sender), auth, info, 32);
  const derive = (name, bytes) =>
    Buffer.from(crypto.hkdfSync("sha256", material, salt, `Content-Encoding: ${name}\0`, bytes));
  const cipher = crypto.createDecipheriv("aes-128-gcm", derive("aes128gcm", 16), derive("nonce", 12));
  cipher.setAuthTag(record.subarray(-16));
  const padded = Buffer.concat([cipher.update(record.subarray(0, -16)), cipher.final()]);
  const end = padded.findLastIndex((byte) => byte !== 0);
  assert.equal(padded[end], 2, "the last record has no delimiter");
  return JSON.parse(padded.subarray(0, end));
}

const [cert, key] = process.argv.slice(2).map((file) => readFileSync(file));
const server = https.createServer({ cert, key }, async (request, response) => {
  const body = await buffer(request).catch(() => {});
  if (!body) return;
  const endpoint = `https://${host()}${request.url}`;
  const browser = browsers.get(endpoint);
  try {
    assert.ok(browser, `nobody subscribed at ${endpoint}`);
    deliveries.push({ Ok: { endpoint, key: verify(request.headers), push: decrypt(body, browser) } });
    const status = browser.statuses.shift() ?? 201;
    if (status) response.writeHead(status, { location: `https://${host()}/elsewhere` }).end();
  } catch (error) {
    deliveries.push({ Err: error.stack });
    response.writeHead(400).end();
  }
});

const orders = {
  subscribe() {
    const [ecdh, auth] = [crypto.createECDH("prime256v1"), crypto.randomBytes(16)];
    const endpoint = `https://${host()}/send/${crypto.randomUUID()}`;
    browsers.set(endpoint, { ecdh, auth, statuses: [] });
    const keys = { p256dh: ecdh.generateKeys("base64url"), auth: auth.toString("base64url") };
    return { endpoint, expirationTime: null, keys };
  },
  answer({ endpoint, statuses }) {
    browsers.get(endpoint).statuses = statuses;
    return null;
  },
  deliveries: () => deliveries,
};

server.listen(0, "127.0.0.1", () => console.log(JSON.stringify(host())));
createInterface(process.stdin)
  .on("line", (line) => {
    const order = JSON.parse(line);
    console.log(JSON.stringify(orders[order.order](order)));
  })
  .on("close", () => process.exit());
