export const PAGES = {
  general: "General",
  agents: "Agents",
  routes: "Routes",
  devices: "Devices",
  diagnostics: "Diagnostics",
} as const;
