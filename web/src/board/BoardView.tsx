import type { UseQueryResult } from "@tanstack/react-query";
import { Plus, RefreshCw } from "lucide-react";
import { type DragEvent, type ReactNode, useState } from "react";
import type { BoardCard, Column, Remote } from "../api/schema";
import { openDialog } from "../shell/dialogs";
import { useTreeIds } from "../shell/workplace";
import { MISSING } from "../tasks/remote";
import { Dot } from "../ui/Badge";
import { Button, IconButton } from "../ui/Button";
import { FormError, Loaded, Weave, Wording } from "../ui/States";
import styles from "./Board.module.css";
import { move, useBoard, usePins, usePulls } from "./board";
import { CARD_TYPE, CardView } from "./CardView";
import { ALL_COLUMNS, COLUMNS, columnOf, keyOf } from "./cards";

export default function BoardView(): ReactNode {
  const ids = useTreeIds();
  const pulls = usePulls(ids);
  return (
    <>
      <div className={`row ${styles.bar}`}>
        <div className="grow small muted">
          <Source pulls={pulls} />
        </div>
        {pulls.isFetching && <Weave />}
        <IconButton icon={RefreshCw} label="Read GitHub again" onClick={() => pulls.refetch()} />
        <Button icon={Plus} onClick={() => openDialog({ kind: "newTask" })}>
          New task
        </Button>
      </div>
      <Loaded query={useBoard(ids.project)}>
        {(cards) => (
          <Columns project={ids.project} cards={cards} knowsPulls={pulls.data?.state === "found"} />
        )}
      </Loaded>
    </>
  );
}

function Source({ pulls: { data, error } }: { pulls: UseQueryResult<Remote> }): ReactNode {
  if (error) return <FormError error={error} />;
  if (!data) return "Chats of this project.";
  if (data.state === "found")
    return `Chats of this project, and your pull requests in ${data.name}.`;
  const { title, remedy } = MISSING[data.state];
  return <Wording>{`${title}, so there are no pull requests here. ${remedy}`}</Wording>;
}

function Columns({
  project,
  cards,
  knowsPulls,
}: {
  project: string;
  cards: BoardCard[];
  knowsPulls: boolean;
}): ReactNode {
  const pins = usePins((all) => all[project]) ?? {};
  const [target, setTarget] = useState<Column>();
  // A card is drawn anew in its next column, where it takes the focus back.
  const [lastMoved, setLastMoved] = useState<string>();

  function hover(event: DragEvent, column: Column): void {
    if (!event.dataTransfer.types.includes(CARD_TYPE)) return;
    event.preventDefault();
    setTarget(column);
  }

  function put(key: string, column: Column): void {
    setTarget(undefined);
    setLastMoved(key);
    move(project, cards, key, column);
  }

  return (
    <div className={`scroll ${styles.columns}`}>
      {ALL_COLUMNS.map((column) => {
        const { title, tone, empty } = COLUMNS[column];
        const here = cards.filter((card) => columnOf(card, pins) === column);
        return (
          <section
            key={column}
            aria-label={title}
            className={styles.column}
            data-target={column === target}
            onDragOver={(event) => hover(event, column)}
            onDragLeave={() => setTarget(undefined)}
            onDrop={(event) => put(event.dataTransfer.getData(CARD_TYPE), column)}
          >
            <h2 className={`row ${styles.heading}`}>
              <Dot tone={tone} /> {title} <span className="muted">{here.length}</span>
            </h2>
            {here.map((card) => (
              <CardView
                key={keyOf(card)}
                card={card}
                column={column}
                knowsPulls={knowsPulls}
                takesFocus={keyOf(card) === lastMoved}
                onMove={(to) => put(keyOf(card), to)}
              />
            ))}
            {here.length === 0 && <p className={`small muted ${styles.empty}`}>{empty}</p>}
          </section>
        );
      })}
    </div>
  );
}
