#!/usr/bin/env node
// Plays `systemctl --user` or `launchctl`, whichever it is named. Like them it runs the service from
// its file as last loaded, with little in its environment, and restarts it as that file says.

const { spawn } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

const { HOME } = process.env;
const state = (name) => path.join(HOME, `manager-${name}`);
const read = (file) => (fs.existsSync(file) ? fs.readFileSync(file, "utf8") : undefined);
const pidOf = (name) => read(state(`${name}.pid`));
const all = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

function fail(message, status = 1) {
  console.error(message);
  process.exit(status);
}

function readUnit(text) {
  const values = (key) => all(text, new RegExp(`^${key}=(.*)$`, "gm"));
  const words = (line) =>
    all(line, /"((?:[^"\\]|\\.)*)"/g).map((word) =>
      word.replace(/\\(.)/g, "$1").replace(/%(.)/g, (_, it) => (it === "%" ? "%" : "SPECIFIER")),
    );
  const [program, ...rest] = words(values("ExecStart")[0]);
  const expand = (word) => (program[0] === ":" ? word : word.replace(/\$\{\w+\}/g, ""));
  return {
    command: [program.replace(/^:/, ""), ...rest.map(expand)],
    env: values("Environment").flatMap(words).map((it) => it.split(/=(.*)/).slice(0, 2)),
    restart: values("Restart")[0],
    final: values("RestartPreventExitStatus").map(Number),
  };
}

function readPlist(text) {
  const entities = { amp: "&", lt: "<", gt: ">" };
  const plain = (xml) => xml.replace(/&(\w*);?/g, (_, name) => entities[name] ?? fail("bad XML"));
  const after = (key) => text.split(`<key>${key}</key>`)[1].split(/<\/(?:array|dict)>/)[0];
  const strings = (xml) => all(xml, /<string>([^<]*)<\/string>/g).map(plain);
  const env = after("EnvironmentVariables");
  return {
    command: strings(after("ProgramArguments")),
    env: all(env, /<key>(\w+)<\/key>/g).map((name, index) => [name, strings(env)[index]]),
    restart: after("KeepAlive").endsWith("SuccessfulExit</key><false/>") ? "on-failure" : "always",
    final: [],
  };
}

const load = (name, job) => fs.writeFileSync(state(name), JSON.stringify(job));

function start(name) {
  if (!read(state(name))) fail(`Could not find service ${name}`, 5);
  if (pidOf(name) !== undefined) return;
  fs.writeFileSync(state(`${name}.pid`), "");
  spawn(process.execPath, [__filename, "supervise", name], { detached: true, stdio: "ignore" }).unref();
  while (pidOf(name) === "");
}

function supervise(name) {
  const { command, env, restart, final } = JSON.parse(read(state(name)));
  const options = { cwd: "/", env: { HOME, ...Object.fromEntries(env) }, stdio: "ignore" };
  const child = spawn(command[0], command.slice(1), options);
  const ended = (status) => {
    const isFailure = status !== 0 && !final.includes(status);
    if (restart === "always" || (restart === "on-failure" && isFailure)) supervise(name);
    else fs.rmSync(state(`${name}.pid`), { force: true });
  };
  fs.writeFileSync(state(`${name}.pid`), String(child.pid));
  child.on("exit", ended).on("error", () => ended(0));
}

function stop(name) {
  try {
    if (pidOf(name)) process.kill(Number(pidOf(name)));
  } catch {
    // It had ended by itself.
  }
}

function systemctl([user, verb, ...rest]) {
  if (user !== "--user") fail("Access denied");
  const [name, units] = [rest.at(-1), path.join(HOME, ".config/systemd/user")];
  const verbs = {
    "daemon-reload": () =>
      fs.readdirSync(units).forEach((unit) => load(unit, readUnit(read(path.join(units, unit))))),
    "reset-failed": () => fail(`Unit ${name} not loaded.`),
    enable: () => read(path.join(units, name)) ?? fail(`Unit file ${name} does not exist.`),
    disable: () => verbs.enable() && rest.includes("--now") && stop(name),
    show: () => console.log(pidOf(name) || 0),
    start: () => start(name),
  };
  verbs[verb]();
}

function launchctl([verb, target, file]) {
  const name = file ? path.basename(file, ".plist") : target?.split("/")[2];
  if (target && !target.startsWith(`gui/${process.getuid()}`)) fail("Could not find domain", 112);
  const verbs = {
    enable() {},
    print: () => name && !read(state(name)) && fail("Could not find service", 113),
    list() {
      console.log("PID\tStatus\tLabel");
      for (const label of all(fs.readdirSync(HOME).join("\n"), /^manager-(dev.*-\w+)$/gm)) {
        console.log(`${pidOf(label) || "-"}\t0\t${label}`);
      }
    },
    bootstrap() {
      if (read(state(name))) fail("Bootstrap failed: 5: Input/output error", 5);
      load(name, readPlist(read(file)));
      start(name);
    },
    bootout() {
      if (!read(state(name))) fail("Boot-out failed: 3: No such process", 3);
      stop(name);
      fs.rmSync(state(name));
    },
    kickstart: () => start(name),
  };
  verbs[verb]();
}

const words = process.argv.slice(2);
if (words[0] === "supervise") supervise(words[1]);
else {
  fs.appendFileSync(state("calls"), `${words.join(" ")}\n`);
  ({ systemctl, launchctl })[path.basename(__filename)](words);
}
