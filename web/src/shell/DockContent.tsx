import type { ReactNode } from "react";
import type { Dock } from "../navigation/route";
import { CandidateDock, ChangeDock, FilePreview, NextPacket, SentPacket } from "./panes";

export function DockContent({ dock }: { dock: Dock }): ReactNode {
  switch (dock.kind) {
    case "change":
      return <ChangeDock key={dock.of} of={dock.of} path={dock.path} />;
    case "candidate":
      return <CandidateDock key={dock.chat} {...dock} />;
    case "receipt":
      return <SentPacket key={dock.run} run={dock.run} />;
    case "next":
      return <NextPacket />;
    case "file":
      return <FilePreview key={`${dock.line} ${dock.path}`} path={dock.path} line={dock.line} />;
  }
}
