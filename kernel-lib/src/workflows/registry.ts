import { Refusal } from "../errors";
import type { ActionDefinition } from "../pipeline/workflow-definition";
import type { Action } from "./action";
import * as all from "./actions/all";

export const ACTIONS: readonly Action[] = Object.values(all).flat();

const byId = new Map(ACTIONS.flatMap((action) => action.ids.map((id) => [id.toLowerCase(), action])));

/** Like Hop, ignores the id's case. */
export function actionOf(id: string): Action | undefined {
  return byId.get(id.toLowerCase());
}

export function requireSupported({ type }: ActionDefinition): Action & Required<Pick<Action, "configure">> {
  const action = actionOf(type);
  if (action?.configure) return { ...action, configure: action.configure };
  throw new Refusal(`The action ${type || "without a type"} is not supported.`);
}
