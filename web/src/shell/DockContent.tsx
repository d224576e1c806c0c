import type { ReactNode } from "react";
import type { Dock } from "../navigation/route";
import { DockFrame } from "./DockFrame";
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
      return (
        <DockFrame label="File" title={<code>{dock.path}</code>}>
          <FilePreview key={dock.path} path={dock.path} />
        </DockFrame>
      );
  }
}
