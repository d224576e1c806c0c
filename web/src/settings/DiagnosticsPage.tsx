import { useQuery } from "@tanstack/react-query";
import { type ReactNode, use } from "react";
import { answer, api, problemOf } from "../api/client";
import { useAction } from "../api/queries";
import type { Checkup, Origin, Project } from "../api/schema";
import { count } from "../lib/format";
import { dotted } from "../lib/text";
import { WorkplaceContext } from "../shell/workplace";
import { Dot } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Loaded, ProblemText, Wording } from "../ui/States";
import { configKey } from "./config";
import { Entry } from "./Entry";
import { useSettings } from "./useSettings";

export function DiagnosticsPage({ origin }: { origin: Origin }): ReactNode {
  const project = use(WorkplaceContext)?.project;
  const daemon = useQuery({
    queryKey: ["health"],
    queryFn: () => answer(api.GET("/v1/health")),
  }).data;
  const checkups = useQuery({
    queryKey: configKey("checkups", origin),
    queryFn: () => answer(api.POST("/v1/checkups", { body: origin })),
  });
  const { data: settings = [], error } = useSettings(origin);
  const files = [...new Set(settings.flatMap(({ file }) => file ?? []))].join("\n");
  const searched = [...new Set(checkups.data?.flatMap((checkup) => checkup.searched))].join(", ");
  return (
    <>
      <ul>
        <Entry
          name={
            <>
              <Dot tone={daemon ? "ok" : "neutral"} /> Daemon
            </>
          }
          detail={daemon && dotted(`Loom ${daemon.version}`, daemon.url, `pid ${daemon.pid}`)}
        />
        <Entry
          name={
            <>
              <Dot tone={error ? "err" : "ok"} /> Config
            </>
          }
          detail={error ? <ProblemText problem={problemOf(error)} /> : files || "The defaults"}
        />
        {project && <History project={project} />}
        {checkups.data?.map((checkup) => (
          <AgentCheck key={checkup.name} checkup={checkup} />
        ))}
        {searched && <Entry name="Searched" detail={searched} />}
      </ul>
      <Loaded query={checkups}>{() => null}</Loaded>
      <p className="small muted">
        <Wording>None of this calls a model. `loom doctor` checks the same in a terminal.</Wording>
      </p>
    </>
  );
}

function History({ project }: { project: Project }): ReactNode {
  const check = useAction(() =>
    answer(
      api.GET("/v1/projects/{project}/integrity", { params: { path: { project: project.id } } }),
    ),
  );
  const faults = check.data && [...check.data.damage, ...check.data.inconsistencies].join("\n");
  const detail = check.data
    ? faults || `No damage in ${count(check.data.events, "event")}.`
    : "Reads the whole log, to find damage.";
  return (
    <Entry
      name={
        <>
          <Dot tone={faults ? "err" : check.data ? "ok" : "neutral"} /> History of {project.name}
        </>
      }
      detail={detail}
    >
      <Button disabled={check.isPending} onClick={() => check.mutate()}>
        Check
      </Button>
    </Entry>
  );
}

function AgentCheck({
  checkup: { name, program, version, untested, billing, problem },
}: {
  checkup: Checkup;
}): ReactNode {
  const payer = `Billed through ${billing.join(", ") || "its own sign-in"}`;
  const found = program && [dotted(version, program), payer, untested].filter(Boolean).join("\n");
  return (
    <Entry
      name={
        <>
          <Dot tone={!program ? "neutral" : problem ? "err" : "ok"} /> {name}
        </>
      }
      detail={problem ? <ProblemText problem={problem} /> : (found ?? "Not installed")}
    />
  );
}
