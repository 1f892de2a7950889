import type { Session } from "../session";
import type { Panel } from "./panels";

export const rowsPanel: (session: Session) => Panel = () => ({});
