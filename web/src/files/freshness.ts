// Keeps what the window shows of the tree current. Only the views that are open ask the daemon.

import { useLive } from "../api/live";
import { queries, refresh } from "../api/queries";
import { useRoute } from "../navigation/location";
import { paced } from "./pace";

export const SHOWN = ["files", "shown"];
/** A search is too costly to repeat without a cause. */
export const SEARCHED = ["files", "searched"];

/** Says that something may have changed the tree. */
export const filesMayHaveChanged = paced(async (isPrompted) => {
  if (document.hidden) return false;
  const before = queries.getQueriesData({ queryKey: SHOWN });
  await Promise.all([refresh(SHOWN), isPrompted && refresh(SEARCHED)]);
  // An answer that is equal to the last one keeps its identity.
  return before.some(([key, data]) => queries.getQueryData(key) !== data);
});

useLive.subscribe((...states) => {
  const { project } = useRoute.getState();
  const [now, before] = states.map(
    ({ projects }) => projects?.find((it) => it.project.id === project)?.revision,
  );
  if (now !== before) filesMayHaveChanged();
});
addEventListener("focus", filesMayHaveChanged);
document.addEventListener("visibilitychange", filesMayHaveChanged);
document.documentElement.addEventListener("pointerenter", filesMayHaveChanged);
