import { answer, api } from "../api/client";
import { refresh } from "../api/queries";
import type { Agent } from "../api/schema";
import { prompt } from "../ui/prompts";

/** A query under this key is read again when the config is changed from here. */
export function configKey(...rest: unknown[]): unknown[] {
  return ["config", ...rest];
}

export async function configChanged(): Promise<void> {
  await Promise.all([refresh(configKey()), refresh(["live"])]);
}

/** Writes the user's own config. An empty value brings the default back. */
export async function setSetting(key: string, value: string): Promise<void> {
  const params = { path: { key } };
  await answer(
    value.trim()
      ? api.PUT("/v1/settings/{key}", { params, body: { value } })
      : api.DELETE("/v1/settings/{key}", { params }),
  );
  await configChanged();
}

export function askForRole({ name, role }: Agent): void {
  prompt({
    title: `The role of ${name}`,
    body: "Free text that the agent is told, such as planner, executor or reviewer.",
    field: { label: "Role", initial: role ?? "", optional: true },
    submit: "Save",
    run: (text) => setSetting(`agents.${name}.role`, text),
  });
}

/** Names with commas between, as the list that the config takes. */
export function listSetting(text: string): string {
  const names = text
    .split(",")
    .map((name) => name.trim())
    .filter(Boolean);
  return names.length > 0 ? JSON.stringify(names) : "";
}
