import type { ReactNode } from "react";
import { useRoute } from "../navigation/location";
import { NewProject } from "../projects/NewProject";
import { NewTask } from "../projects/NewTask";
import { deferred } from "../ui/deferred";
import { Prompter } from "../ui/Prompter";
import { useDialog } from "./dialogs";

const Settings = deferred(() => import("../settings/Settings"), null);

export function DialogHost(): ReactNode {
  const dialog = useDialog((state) => state.dialog);
  const settings = useRoute((route) => route.settings);
  return (
    <>
      {dialog?.kind === "newProject" && <NewProject />}
      {dialog?.kind === "newTask" && <NewTask {...dialog} />}
      {/* A dialog over another has to be rendered inside it, so the settings have their own. */}
      {settings === undefined ? <Prompter /> : <Settings page={settings} />}
    </>
  );
}
