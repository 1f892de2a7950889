import type { Session } from "../session";
import type { Panel } from "./panels";

export const cachesPanel: (session: Session) => Panel = () => ({});
