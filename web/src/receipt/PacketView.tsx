import { CircleCheck } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Packet, Receipt } from "../api/schema";
import { count } from "../lib/format";
import { leftOut } from "../thread/wording";
import { CopyButton } from "../ui/CopyButton";
import { Segmented } from "../ui/Segmented";
import { Empty } from "../ui/States";
import { Verbatim } from "../ui/Verbatim";
import { Omissions } from "./Omissions";
import styles from "./Receipt.module.css";
import { TokenBar } from "./TokenBar";

export function PacketView({
  packet: { text, receipt },
  agent,
}: {
  packet: Packet;
  agent?: string;
}): ReactNode {
  const [part, show] = useState<"text" | "cut">("text");
  const cut = receipt.shortened.length + leftOut(receipt);
  if (!text) {
    return (
      <Empty icon={CircleCheck} title="Nothing to catch up on">
        The session of {agent ?? "this agent"} has the whole chat, so the message goes alone.
      </Empty>
    );
  }
  return (
    <div className={`scroll ${styles.page}`}>
      <TokenBar receipt={receipt} />
      <p className="small muted">{remarks(receipt).join(" ")}</p>
      <div className="row">
        <Segmented
          label="Part of the receipt"
          value={part}
          onChange={show}
          options={{
            text: "Exact text",
            cut: `Shortened or left out (${cut.toLocaleString("en")})`,
          }}
        />
        <span className="grow" />
        <CopyButton text={text} label="Copy the packet" />
      </div>
      {part === "text" ? (
        <Verbatim text={text} whole />
      ) : (
        <Omissions receipt={receipt} agent={agent} />
      )}
    </div>
  );
}

function remarks({
  exact,
  condensed,
  refresh,
  memories = [],
  instructions = [],
  has_tools,
  left_out,
}: Receipt): string[] {
  const files = instructions.filter((file) => file.state !== "earlier").map((file) => file.path);
  return [
    condensed ? "Your words are condensed." : "None of the words that you typed is missing.",
    `${count(exact.length, "entry is", "entries are")} here whole.`,
    refresh && "It repeats your words, since the agent had compacted its history.",
    memories.length > 0 && `It has ${count(memories.length, "memory", "memories")}.`,
    files.length > 0 && `It passes on ${files.join(", ")}.`,
    left_out &&
      (has_tools
        ? "The agent can look up what is left out."
        : "This agent has no tools to look up the rest."),
  ].filter((remark) => typeof remark === "string");
}
