import type { Attachment, Mode } from "../api/schema";
import { remembered } from "../lib/remembered";
import type { Workplace } from "../shell/workplace";

/** What is left out comes from the config, and from what the agent last used. */
export interface Choice {
  model?: string;
  effort?: string;
  mode?: Mode;
}

export interface Draft {
  text: string;
  attachments: Attachment[];
  /** For each agent. */
  choices: Record<string, Choice>;
}

const BLANK: Draft = { text: "", attachments: [], choices: {} };

const useDrafts = remembered<Record<string, Draft | undefined>>("drafts", {});

const keyOf = ({ project, chat }: Workplace["ids"]): string => `${project}/${chat}`;

export function useDraft(ids: Workplace["ids"]): Draft {
  return useDrafts((drafts) => drafts[keyOf(ids)] ?? BLANK);
}

export function readDraft(ids: Workplace["ids"]): Draft {
  return useDrafts.getState()[keyOf(ids)] ?? BLANK;
}

export function changeDraft(ids: Workplace["ids"], change: Partial<Draft>): void {
  const draft = { ...readDraft(ids), ...change };
  const isBlank = !draft.text && draft.attachments.length + Object.keys(draft.choices).length === 0;
  useDrafts.setState({ [keyOf(ids)]: isBlank ? undefined : draft });
}
