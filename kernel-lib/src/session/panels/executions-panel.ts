import type { Session } from "../session";
import type { Panel } from "./panels";

export const executionsPanel: (session: Session) => Panel = () => ({});
