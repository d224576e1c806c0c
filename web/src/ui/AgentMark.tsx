import antigravity from "@lobehub/icons-static-svg/icons/antigravity-color.svg";
import claude from "@lobehub/icons-static-svg/icons/claude-color.svg";
import codex from "@lobehub/icons-static-svg/icons/codex-color.svg";
import gemini from "@lobehub/icons-static-svg/icons/gemini-color.svg";
import grok from "@lobehub/icons-static-svg/icons/grok.svg";
import kiro from "@lobehub/icons-static-svg/icons/kiro-color.svg";
import opencode from "@lobehub/icons-static-svg/icons/opencode.svg";
import { createContext, type ReactNode, use } from "react";
import styles from "./AgentMark.module.css";

const COLOURED = new Map(Object.entries({ antigravity, claude, codex, gemini, kiro }));
const INKED = new Map(Object.entries({ grok, opencode }));
const HUES = new Map(
  Object.entries({ claude: 18, codex: 232, opencode: 160, gemini: 200, grok: 290 }),
);

/** The kind of each agent whose name does not say it. */
export const AgentKinds = createContext<ReadonlyMap<string, string>>(new Map());

export function agentColour(agent: string): string {
  const hash = [...agent].reduce((sum, letter) => (sum * 131 + letter.charCodeAt(0)) % 359, 7);
  return `hsl(${HUES.get(agent) ?? hash} 50% 52%)`;
}

/** Its maker's logo, or else a monogram. Its name belongs beside it. */
export function AgentMark({ agent }: { agent: string }): ReactNode {
  const kind = use(AgentKinds).get(agent) ?? agent;
  const [coloured, inked] = [COLOURED.get(kind), INKED.get(kind)];
  if (coloured) return <img className={styles.mark} src={coloured} alt="" />;
  if (inked) return <span className={styles.inked} style={{ maskImage: `url("${inked}")` }} />;
  const background = `color-mix(in srgb, ${agentColour(agent)} 60%, black)`;
  return (
    <span
      className={styles.monogram}
      style={{ background }}
      data-letter={[...agent][0]}
      aria-hidden
    />
  );
}
