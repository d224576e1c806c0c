import type { Attachment } from "../api/schema";

interface Content {
  text: string;
  attachments?: Attachment[];
}

/** Two drafts as one, which loses no word and has each file once. */
export function joined(first: Content, second: Content): Required<Content> {
  const files = [first, second].flatMap((it) => it.attachments ?? []);
  return {
    text: [first.text, second.text].filter(Boolean).join("\n\n"),
    attachments: [...new Map(files.map((file) => [file.hash, file])).values()],
  };
}
