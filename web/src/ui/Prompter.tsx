import { type ReactNode, useState } from "react";
import { useAction } from "../api/queries";
import { FormDialog } from "./Dialog";
import { Field, Input, TextArea } from "./Field";
import { type Prompt, usePrompt } from "./prompts";

export function Prompter(): ReactNode {
  const prompt = usePrompt((state) => state.prompt);
  return prompt && <PromptDialog key={prompt.title} prompt={prompt} />;
}

function PromptDialog({ prompt }: { prompt: Prompt }): ReactNode {
  const { title, body, field, submit, destructive, run } = prompt;
  const [text, setText] = useState(field?.initial ?? "");
  const action = useAction(run, { showsItsError: true });
  const close = (): void => usePrompt.setState({ prompt: undefined });
  const Control = field?.multiline ? TextArea : Input;
  return (
    <FormDialog
      {...{ title, submit, destructive, action }}
      incomplete={field && !field.optional && !text.trim()}
      onSubmit={() => action.mutate(text, { onSuccess: close })}
      onClose={close}
    >
      {body && <div className="stack muted verbatim">{body}</div>}
      {field && (
        <Field label={field.label}>
          {(id) => (
            <Control id={id} value={text} onChange={(event) => setText(event.target.value)} />
          )}
        </Field>
      )}
    </FormDialog>
  );
}
