import { KeyRound, type LucideIcon, SquareTerminal, Unplug } from "lucide-react";
import type { Remote } from "../api/schema";

interface Missing {
  icon: LucideIcon;
  title: string;
  remedy: string;
}

export const MISSING: Record<Exclude<Remote["state"], "found">, Missing> = {
  no_cli: {
    icon: SquareTerminal,
    title: "GitHub's CLI is not installed",
    remedy: "Install `gh` from cli.github.com, then run `gh auth login`.",
  },
  no_login: {
    icon: KeyRound,
    title: "You are not signed in to GitHub",
    remedy: "Run `gh auth login`. Loom never sees your token.",
  },
  no_remote: {
    icon: Unplug,
    title: "This project is not on GitHub",
    remedy: "Add a remote with `git remote add origin URL`, or `gh repo create`.",
  },
};
