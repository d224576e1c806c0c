import type { ReactNode } from "react";
import { useAction } from "../api/queries";
import type { Hold } from "../api/schema";
import { count } from "../lib/format";
import { navigate } from "../navigation/location";
import { newChat } from "../projects/chats";
import { useWorkplace } from "../shell/workplace";
import { retry } from "../thread/requests";
import { Button } from "../ui/Button";
import { Meter } from "../ui/Meter";
import styles from "./Receipt.module.css";

/** The user's words do not fit. With the request that this holds, it can be settled here. */
export function HoldView({ hold, request }: { hold: Hold; request?: string }): ReactNode {
  const { ids, project } = useWorkplace();
  const { needed, ceiling } = hold;
  const condensed = Math.max(ceiling, hold.needed_condensed ?? 0);
  const release = useAction((budget: number) =>
    retry(ids, { budget }).then(() => navigate({ dock: undefined })),
  );
  const afresh = useAction(() => newChat(project));
  return (
    <div className={`scroll ${styles.page}`}>
      <h3 className={styles.total}>
        {request ? "Your message is held" : "The next message would be held"}
      </h3>
      <p className="muted">
        Your words and pins need about {count(needed, "token")}, and a packet may take{" "}
        {ceiling.toLocaleString("en")}. Loom drops none of them without asking.
      </p>
      <Meter value={ceiling} of={needed} />
      {request && (
        <Way name="Send everything" onClick={() => release.mutate(needed)}>
          Raises this chat's ceiling to {count(needed, "token")}. Beyond that, later packets are
          condensed.
        </Way>
      )}
      {request && condensed < needed && (
        <Way name="Condense my words" onClick={() => release.mutate(condensed)}>
          Keeps pins, instructions, corrections and decisions ahead of one-off requests, within{" "}
          {count(condensed, "token")}.
        </Way>
      )}
      <Way name="Start a new chat" onClick={() => afresh.mutate()}>
        The project's memories come along. This chat stays as it is.
      </Way>
    </div>
  );
}

function Way({
  name,
  onClick,
  children,
}: {
  name: string;
  onClick: () => void;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="card padded row wrap">
      <p className={`small muted ${styles.way}`}>{children}</p>
      <Button onClick={onClick}>{name}</Button>
    </div>
  );
}
