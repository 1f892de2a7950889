import { Session } from "./session";

/** The session behind the package's functions. It starts nothing until it is used. */
export const defaultSession = new Session();
