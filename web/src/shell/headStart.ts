import { queries } from "../api/queries";
import { admitted } from "../api/session";
import { useRoute } from "../navigation/location";
import { cardsQuery } from "../projects/chats";
import { readAhead } from "../thread/pages";

/** Asks at once for what the link names, which the views would ask for one after another. */
export function headStart(): void {
  const { project, chat, view, at } = useRoute.getState();
  if (!admitted() || !project || !chat) return;
  void queries.prefetchQuery(cardsQuery(project));
  if (view === "thread" && at === undefined) readAhead({ project, chat });
}
