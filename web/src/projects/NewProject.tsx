import { type ReactNode, useState } from "react";
import { answer, api } from "../api/client";
import { useAction } from "../api/queries";
import { ChooseFolder } from "../desktop/ChooseFolder";
import { closeDialog } from "../shell/dialogs";
import { FormDialog } from "../ui/Dialog";
import { Field, Input } from "../ui/Field";
import { openChat, renameProject } from "./chats";

async function addProject(cwd: string, name: string): Promise<void> {
  const { project, tree, folder } = await answer(api.POST("/v1/enter", { body: { cwd } }));
  if (name) await renameProject(project.id, name);
  const params = { path: { project: project.id } };
  const chat = await answer(
    api.POST("/v1/projects/{project}/current-chat", { params, body: { tree, folder } }),
  );
  await openChat(project.id, chat.id);
  closeDialog();
}

export function NewProject(): ReactNode {
  const [folder, setFolder] = useState("");
  const [name, setName] = useState("");
  const add = useAction(() => addProject(folder.trim(), name.trim()), { showsItsError: true });
  return (
    <FormDialog
      title="New project"
      submit="Add project"
      action={add}
      incomplete={!folder.trim()}
      onSubmit={add.mutate}
      onClose={closeDialog}
    >
      <Field
        label="Folder"
        hint="Its full path, on the machine where Loom runs. Loom keeps its history outside the folder."
      >
        {(id) => (
          <div className="row">
            <Input
              id={id}
              className="grow"
              placeholder="/home/you/code/project"
              spellCheck={false}
              value={folder}
              onChange={(event) => setFolder(event.target.value)}
            />
            <ChooseFolder onChoose={setFolder} />
          </div>
        )}
      </Field>
      <Field label="Name" hint="Optional. By default, the folder's.">
        {(id) => <Input id={id} value={name} onChange={(event) => setName(event.target.value)} />}
      </Field>
    </FormDialog>
  );
}
