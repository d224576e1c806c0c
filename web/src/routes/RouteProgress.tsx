import { Route as RouteIcon } from "lucide-react";
import type { ReactNode } from "react";
import { answer, api } from "../api/client";
import { useAction } from "../api/queries";
import type { Route } from "../api/schema";
import { sentence } from "../lib/format";
import { useWorkplace } from "../shell/workplace";
import { Badge, Dot } from "../ui/Badge";
import { Button } from "../ui/Button";
import { describeStep, progressOf, stateOf } from "./routes";

/** A route that is not over, in any chat of the project. */
export function RouteProgress({ route }: { route: Route }): ReactNode {
  const params = { path: { project: useWorkplace().project.id, chat: route.chat } };
  const resume = useAction(() =>
    answer(api.POST("/v1/projects/{project}/chats/{chat}/route/resume", { params })),
  );
  const abort = useAction(() =>
    answer(api.POST("/v1/projects/{project}/chats/{chat}/route/abort", { params })),
  );
  const state = stateOf(route.state);
  return (
    <section aria-label="Route" className="card padded stack tight">
      <div className="row wrap">
        <RouteIcon className="toned" data-tone="shuttle" />
        <h3 className="truncate">{/[,:]/.test(route.plan.name) ? "Route" : route.plan.name}</h3>
        <Badge tone={state.tone}>{state.text}</Badge>
        <span className="grow" />
        {route.state === "paused" && (
          <Button size="xs" variant="primary" onClick={() => resume.mutate()}>
            Resume
          </Button>
        )}
        <Button size="xs" disabled={abort.isPending} onClick={() => abort.mutate()}>
          Abort
        </Button>
      </div>
      <ol className="row wrap small">
        {progressOf(route).map(({ step, tone, text }, index) => (
          <li key={index} className="row" title={text}>
            {index > 0 && (
              <span className="muted" aria-hidden>
                →
              </span>
            )}
            <Dot tone={tone} pulse={text === "running"} label={text} />
            <span className={tone === "neutral" ? "muted truncate" : "truncate"}>
              {describeStep(step)}
            </span>
          </li>
        ))}
      </ol>
      {route.reason && <p className="small muted verbatim">{sentence(route.reason)}</p>}
    </section>
  );
}
