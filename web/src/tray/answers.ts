import type { Event } from "../api/schema";
import { remembered } from "../lib/remembered";
import { useWorkplace } from "../shell/workplace";

/** An ask can be settled elsewhere, so what was typed for it only ages out. */
const KEPT = 20;

const useTyped = remembered<{ asks: { key: string; texts: string[] }[] }>("answers", { asks: [] });

/** What is typed in each of the fields of an ask's card. A reload keeps it. */
export function useAnswers(
  { id, ts }: Event,
  fields: number,
): [string[], (texts: string[]) => void] {
  // A restored backup gives an event's id out again.
  const key = `${useWorkplace().project.id}/${id}/${ts}`;
  const typed = useTyped(({ asks }) => asks.find((it) => it.key === key)?.texts);
  function set(texts: string[]): void {
    const others = useTyped.getState().asks.filter((it) => it.key !== key);
    const own = texts.some(Boolean) ? [{ key, texts }] : [];
    useTyped.setState({ asks: [...others, ...own].slice(-KEPT) });
  }
  return [typed ?? Array(fields).fill(""), set];
}
