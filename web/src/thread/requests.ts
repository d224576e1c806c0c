import { answer, api } from "../api/client";
import { newRequestId } from "../api/requestId";
import type { Dispatch } from "../api/schema";
import type { Workplace } from "../shell/workplace";

type Ids = Workplace["ids"];

export function withdraw(project: string, request: string): Promise<unknown> {
  return answer(
    api.DELETE("/v1/projects/{project}/requests/{request}", {
      params: { path: { project, request } },
    }),
  );
}

/** Queues the chat's held, stalled or failed request again. */
export function retry(path: Ids, dispatch: Dispatch = {}): Promise<unknown> {
  const body = { id: newRequestId(), ...dispatch };
  return answer(api.POST("/v1/projects/{project}/chats/{chat}/retry", { params: { path }, body }));
}

export function interrupt(path: Ids): Promise<unknown> {
  return answer(api.POST("/v1/projects/{project}/chats/{chat}/interrupt", { params: { path } }));
}

export function pinEvent(ids: Ids, event: number): Promise<unknown> {
  return answer(
    api.POST("/v1/projects/{project}/chats/{chat}/events/{event}/pin", {
      params: { path: { ...ids, event } },
    }),
  );
}
