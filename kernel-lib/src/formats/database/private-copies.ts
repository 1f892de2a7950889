import { Ambient } from "../../system/ambient";
import type { Connection, OpenOptions, Session } from "./dialect";

/** What stands in for the user's databases. */
export interface PrivateCopies {
  open(connection: Connection, options: OpenOptions): Promise<Session>;
}

/** Set while a job runs in a sandbox. `Database.open` asks it, and a dialect's own `open` does not. */
export const privateCopies = new Ambient<PrivateCopies>();
