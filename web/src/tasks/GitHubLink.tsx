import type { ComponentProps, ReactNode } from "react";

/** It opens in a new tab, and leads nowhere unless it is a web address. */
export function GitHubLink({
  url = "",
  ...props
}: ComponentProps<"a"> & { url?: string }): ReactNode {
  return (
    <a
      {...props}
      href={/^https?:\/\//.test(url) ? url : undefined}
      target="_blank"
      rel="noreferrer"
    />
  );
}
