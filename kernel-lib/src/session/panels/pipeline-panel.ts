import type { Session } from "../session";
import type { Panel } from "./panels";

export const pipelinePanel: (session: Session) => Panel = () => ({});
