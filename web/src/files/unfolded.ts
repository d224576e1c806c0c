import { remembered } from "../lib/remembered";
import { useTreeIds } from "../shell/workplace";

const MOST = 200;

const useFolders = remembered<{ open: string[] }>("explorer", { open: [] });

/** Whether a folder of the Explorer is open. A reload keeps that. */
export function useUnfolded(path: string): [boolean, (isOpen: boolean) => void] {
  const { project, tree } = useTreeIds();
  const key = `${project}/${tree}/${path}`;
  const set = (isOpen: boolean): void =>
    useFolders.setState(({ open }) => ({
      open: [...open.filter((it) => it !== key), ...(isOpen ? [key] : [])].slice(-MOST),
    }));
  return [useFolders(({ open }) => open.includes(key)), set];
}
