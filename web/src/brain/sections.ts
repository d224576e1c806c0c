export const SECTIONS = {
  memories: "Memories",
  ledger: "Ledger",
  usage: "Usage",
  helper: "Helper",
} as const;
