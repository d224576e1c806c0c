import { createHash } from "node:crypto";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { gzipSync } from "node:zlib";
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin, transformWithOxc } from "vite";

const BASE = "/app/";

/** What is of no use without the daemon, or only to a few, is fetched when it is wanted. */
const NOT_KEPT = /grammars|Terminal|cyrillic|vietnamese|-512\.png|\.(txt|html)$/;

/** After the first script, what both shells need goes in one file and not in one for each pane. */
const CHUNKS = [
  { name: "start", test: /\/main\.ts$/ },
  {
    name: "app",
    test: /\/(App|views|locate|summary|DialogHost|Dock\w+|AgentKindsProvider)\.tsx?$/,
  },
  { name: "app", test: /lucide-react|\/(Meter|Switch|layout|pages|sections)\./, minShareCount: 2 },
];

/** The page asks for what both shells need beside its first script, and not after that has run. */
const preload: Plugin = {
  name: "preload",
  transformIndexHtml: (_, { bundle = {} }) =>
    Object.keys(bundle)
      .filter((name) => name.startsWith("assets/app-"))
      .map((name) => ({
        tag: "link",
        attrs: {
          rel: name.endsWith(".css") ? "stylesheet" : "modulepreload",
          crossorigin: true,
          href: BASE + name,
        },
        injectTo: "head",
      })),
};

/** Writes the service worker, with the list of the files that it keeps. */
const worker: Plugin = {
  name: "worker",
  async writeBundle({ dir = "" }, bundle): Promise<void> {
    const names = [...Object.keys(bundle), ...readdirSync("public")].sort();
    const hash = createHash("sha256");
    for (const name of names) hash.update(readFileSync(resolve(dir, name)));
    const files = ["", ...names.filter((name) => !NOT_KEPT.test(name))].map((name) => BASE + name);
    const build = JSON.stringify({ id: hash.digest("hex"), files });
    const source = "worker/worker.ts";
    const { code } = await transformWithOxc(readFileSync(source, "utf8"), source);
    // Firefox runs no worker that is a module.
    const script = `const BUILD = ${build};\n${code.replace("export {};", "")}`;
    writeFileSync(resolve(dir, "worker.js"), script);
  },
};

/** The daemon holds scripts and styles only in this form, which is how browsers take them. */
const gzip: Plugin = {
  name: "gzip",
  writeBundle: {
    // After the worker's list, which is made from the files as they were.
    sequential: true,
    handler({ dir = "" }, bundle): void {
      for (const name of Object.keys(bundle).filter((name) => /\.(js|css)$/.test(name))) {
        const file = resolve(dir, name);
        writeFileSync(`${file}.gz`, gzipSync(readFileSync(file), { level: 9 }));
        rmSync(file);
      }
    },
  },
};

export default defineConfig({
  base: BASE,
  plugins: [react(), preload, worker, gzip],
  build: {
    outDir: "../crates/server/app",
    emptyOutDir: true,
    // The content security policy admits no data: URL.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1_000,
    license: { fileName: "licenses.txt" },
    reportCompressedSize: false,
    rolldownOptions: { output: { codeSplitting: { groups: CHUNKS } } },
  },
});
