import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

/** One answer of the model, as `Line` in `crates/testkit/src/bin/stage.rs` describes it. */
export type Reply =
  | string
  | {
      text?: string;
      reasoning?: string;
      act?: object | "usageLimit";
      tokens?: [number, number];
      heldBy?: string;
      pausedBy?: string;
    };

function program(name) {
  const folder = process.env.LOOM_TEST_PROGRAMS;
  if (!folder) throw new Error("Run the browser tests with `cargo xtask test --web`.");
  return resolve(folder, name);
}

const lines = (replies) => replies.map((it) => (typeof it === "string" ? { text: it } : it));

/** The real `loom` and real agents in a sandbox, where they talk to a scripted model. */
export class Loom {
  root: string;
  project: string;
  /** The whole environment of the sandbox's user. */
  env: Record<string, string>;
  /** With `--tailnet`: the browser of a phone that shares nothing else with the daemon. */
  phone?: { browser: string };
  #stage;
  #answers;

  private constructor(flags: string[]) {
    const stdio = ["pipe", "pipe", "inherit"];
    this.#stage = spawn(program("stage"), [program("loom"), ...flags], { stdio });
    this.#answers = createInterface(this.#stage.stdout)[Symbol.asyncIterator]();
  }

  static async start(...flags: string[]) {
    const loom = new Loom(flags);
    return Object.assign(loom, await loom.#answer()) as Loom;
  }

  async stop() {
    this.#stage.stdin.end();
    if (this.#stage.exitCode === null) await once(this.#stage, "exit");
  }

  script(...replies: Reply[]) {
    return this.#order({ script: lines(replies) });
  }

  scriptHelper(...replies: Reply[]) {
    return this.#order({ scriptHelper: lines(replies) });
  }

  release(gate) {
    return this.#order({ release: gate });
  }

  /** Gives the project a GitHub with these, as `Ticket` in `crates/testkit/src/github` has them. */
  github(tickets: object[], login: "valid" | "revoked" | "missing" = "valid") {
    return this.#order({ github: { tickets, login } });
  }

  /** Drops what is left of the script, and forgets the requests so far. */
  reset() {
    return this.#order("reset");
  }

  /** What has reached the model, oldest first: each with `agent`, `model`, `text` and `body`. */
  requests() {
    return this.#order("requests");
  }

  /** With `--push`: a subscription at the loopback push service. */
  pushSubscription() {
    return this.#order("pushSubscription");
  }

  /** What that service has verified and decrypted, each with `endpoint`, `key` and `push`. */
  pushes() {
    return this.#order("pushes");
  }

  /** With `--tailnet`: puts the scripted Tailscale in a state. */
  tailscale(state) {
    return this.#order({ tailscale: state });
  }

  /** The output of a program in the sandbox, which has to succeed. */
  async exec(command, args, cwd = this.project) {
    const options = { cwd, env: this.env, maxBuffer: 2 ** 30 };
    const running = promisify(execFile)(command, args, options);
    running.child.stdin.end();
    return (await running).stdout;
  }

  run(...args) {
    return this.exec("loom", args);
  }

  async json(...args) {
    const output = await this.run(...args, "--json");
    return output.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
  }

  /** Adds the testkit's misbehaving agent, whose script is the message that it is sent. */
  addScripted(name, ...flags) {
    const command = [program("misbehaving-agent"), ...flags];
    return this.run("agent", "add", name, "--kind", "acp", "--", ...command);
  }

  /** A link that signs in. */
  async link() {
    return (await this.json("web"))[0].url;
  }

  async revokeDevice() {
    const [device] = await this.json("device", "list");
    await this.run("device", "revoke", device.id);
  }

  write(path, content) {
    const file = resolve(this.project, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
    return file;
  }

  /** Puts a script on the sandbox's `PATH`. */
  install(name, source) {
    chmodSync(this.write(`${this.root}/bin/${name}`, source), 0o755);
  }

  read(path) {
    const file = resolve(this.project, path);
    return existsSync(file) ? readFileSync(file, "utf8") : undefined;
  }

  #order(order) {
    this.#stage.stdin.write(`${JSON.stringify(order)}\n`);
    return this.#answer();
  }

  async #answer() {
    const { value, done } = await this.#answers.next();
    if (done) throw new Error("the stage has exited");
    return JSON.parse(value);
  }
}
