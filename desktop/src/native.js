// All that a page knows of the window. `web/src/desktop/native.ts` has its type.

(() => {
  const call = (command, values) => window.__TAURI_INTERNALS__.invoke(command, values);
  window.loomNative = {
    platform: "$PLATFORM",
    connect: () => call("connect"),
    pickFolder: () => call("pick_folder"),
    setTheme: (value) => call("plugin:window|set_theme", { value }),
  };
})();
