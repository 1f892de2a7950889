import type { Session } from "../session";
import type { Panel } from "./panel";

/** Answers the charts in a table's headers. */
export const profilePanel = (session: Session): Panel => ({
  field: async ({ layer, field }: { layer: string; field: number }, { signal }) =>
    session.querier.call("profileField", { ...(await session.paramsOf(layer)), field }, { signal }),
});
