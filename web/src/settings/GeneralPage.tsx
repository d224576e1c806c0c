import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { agentsQuery, installed, MODES } from "../agents/agents";
import { useAction } from "../api/queries";
import type { Origin } from "../api/schema";
import { useTheme } from "../shell/theme";
import { Button } from "../ui/Button";
import { Select } from "../ui/Field";
import { prompt } from "../ui/prompts";
import { Segmented } from "../ui/Segmented";
import { Loaded } from "../ui/States";
import { Switch } from "../ui/Switch";
import { listSetting, setSetting } from "./config";
import { Entry } from "./Entry";
import { useSettings } from "./useSettings";

const TYPED = [
  {
    key: "fallback",
    name: "Fallback",
    detail: "Who takes over at a limit, in order, with commas between.",
    isList: true,
  },
  {
    key: "daily_cap.usd",
    name: "Daily cap in dollars",
    detail: "Holds requests once today's reported cost reaches it.",
  },
  {
    key: "daily_cap.tokens",
    name: "Daily cap in tokens",
    detail: "The same, for agents that report no cost.",
  },
  {
    key: "packet.target",
    name: "Packet target",
    detail: "The tokens that a handoff aims for. Your own words may pass it.",
  },
];

export function GeneralPage({ origin }: { origin: Origin }): ReactNode {
  const settings = useSettings(origin);
  const agents = installed(useQuery(agentsQuery(origin)).data);
  const { theme } = useTheme();
  const set = useAction(([key, value]: [string, string]) => setSetting(key, value)).mutate;
  const now = (key: string): string => settings.data?.find((it) => it.key === key)?.value ?? "";
  return (
    <Loaded query={settings}>
      {() => (
        <ul>
          <Entry name="Theme">
            <Segmented
              label="Theme"
              options={{ dark: "Dark", light: "Light" }}
              value={theme}
              onChange={(theme) => useTheme.setState({ theme })}
            />
          </Entry>
          <Entry name="First agent" detail="Who gets a new chat's first message.">
            <Select
              aria-label="First agent"
              value={now("agent")}
              onChange={(event) => set(["agent", event.target.value])}
            >
              <option value="">The first found</option>
              {agents.map(({ name }) => (
                <option key={name}>{name}</option>
              ))}
            </Select>
          </Entry>
          <Entry name="Mode" detail="What agents may do without asking.">
            <Select
              aria-label="Mode"
              value={now("mode")}
              onChange={(event) => set(["mode", event.target.value])}
            >
              {Object.entries(MODES).map(([mode, { name }]) => (
                <option key={mode} value={mode}>
                  {name}
                </option>
              ))}
            </Select>
          </Entry>
          {TYPED.map((setting) => (
            <Typed key={setting.key} setting={setting} value={now(setting.key)} />
          ))}
          <Entry
            name="Desktop notifications"
            detail="When an agent needs you, finishes, fails or is limited."
          >
            <Switch
              label="Desktop notifications"
              checked={now("notify.desktop") === "true"}
              onChange={(isOn) => set(["notify.desktop", String(isOn)])}
            />
          </Entry>
        </ul>
      )}
    </Loaded>
  );
}

function Typed({
  setting: { key, name, detail, isList },
  value,
}: {
  setting: (typeof TYPED)[number];
  value: string;
}): ReactNode {
  const initial = isList ? (value.match(/[^[\]"',\s]+/g) ?? []).join(", ") : value;
  const run = (text: string): Promise<void> => setSetting(key, isList ? listSetting(text) : text);
  return (
    <Entry name={name} detail={detail}>
      <Button
        aria-label={`${name}: ${initial || "none"}`}
        onClick={() =>
          prompt({
            title: name,
            body: detail,
            field: { label: name, initial, optional: true },
            submit: "Save",
            run,
          })
        }
      >
        {initial || "None"}
      </Button>
    </Entry>
  );
}
