import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { gzipSync } from "node:zlib";
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";

/** The daemon serves these as they are, to a browser that takes gzip. */
const gzip: Plugin = {
  name: "gzip",
  writeBundle({ dir = "" }, bundle): void {
    for (const name of Object.keys(bundle).filter((name) => /\.(js|css)$/.test(name))) {
      const file = resolve(dir, name);
      writeFileSync(`${file}.gz`, gzipSync(readFileSync(file), { level: 9 }));
    }
  },
};

export default defineConfig({
  base: "/app/",
  plugins: [react(), gzip],
  build: {
    outDir: "../crates/server/app",
    emptyOutDir: true,
    // The content security policy admits no data: URL.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1_000,
    license: { fileName: "licenses.txt" },
    reportCompressedSize: false,
    // What every page needs goes in one file, not in one for each pane that shares some of it.
    rolldownOptions: {
      output: { codeSplitting: { groups: [{ name: "app", tags: ["$initial"] }] } },
    },
  },
});
