export const PAGES = {
  general: "General",
  agents: "Agents",
  routes: "Routes",
  devices: "Devices",
  device: "This device",
  diagnostics: "Diagnostics",
} as const;
