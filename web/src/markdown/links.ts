/** The file of the tree that an agent's link names, without its line. `folder` is where it works. */
export function fileOf(href: string, tree: string, folder: string): string | undefined {
  const fileUrl = (path: string): string =>
    `file://${path.split("/").map(encodeURIComponent).join("/")}/`;
  const target = href.replace(/(:\d+)*([#?].*)?$/, "");
  try {
    const url = new URL(target, fileUrl(folder ? `${tree}/${folder}` : tree));
    const path = decodeURIComponent(url.pathname);
    const isInside =
      target !== "" && url.protocol === "file:" && !url.host && path.startsWith(`${tree}/`);
    return isInside ? path.slice(tree.length + 1) : undefined;
  } catch {
    return undefined;
  }
}
