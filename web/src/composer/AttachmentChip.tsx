import { useQuery } from "@tanstack/react-query";
import { File, X } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { answer, api } from "../api/client";
import { useAction } from "../api/queries";
import type { Attachment } from "../api/schema";
import { bytes } from "../lib/format";
import { save } from "../lib/save";
import { useWorkplace } from "../shell/workplace";
import { IconButton } from "../ui/Button";
import styles from "./Composer.module.css";

function download(project: string, { hash, name }: Attachment): Promise<Blob> {
  const params = { path: { project, hash }, query: { name } };
  return answer(api.GET("/v1/projects/{project}/attachments/{hash}", { params, parseAs: "blob" }));
}

export function AttachmentChip({
  file,
  onRemove,
}: {
  file: Attachment;
  onRemove?: () => void;
}): ReactNode {
  const project = useWorkplace().project.id;
  const saving = useAction(async () => save(await download(project, file), file.name));
  return (
    <span className={`row tight small ${styles.chip}`}>
      <button
        type="button"
        className="row"
        title={`Save ${file.name}`}
        onClick={() => saving.mutate()}
      >
        {file.image_type ? <Thumbnail project={project} file={file} /> : <File className="muted" />}
        <span className="truncate">{file.name}</span>
        <span className="muted">{bytes(file.bytes)}</span>
      </button>
      {onRemove && (
        <IconButton icon={X} size="xs" label={`Remove ${file.name}`} onClick={onRemove} />
      )}
    </span>
  );
}

/** An `img` cannot send the token, so it shows a copy that was fetched. */
function Thumbnail({ project, file }: { project: string; file: Attachment }): ReactNode {
  const { data: blob } = useQuery({
    queryKey: ["attachment", file.hash],
    queryFn: () => download(project, file),
    staleTime: "static",
  });
  const [src, setSrc] = useState<string>();
  useEffect(() => {
    if (!blob) return;
    const url = URL.createObjectURL(blob);
    setSrc(url);
    return () => URL.revokeObjectURL(url);
  }, [blob]);
  return <img src={src} alt="" width={36} height={36} />;
}
