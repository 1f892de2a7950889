import { defaultSession } from "./default-session";
import { Inspector } from "./inspector";

const inspector = new Inspector(defaultSession);

export const { loadPipeline, inspect, record, replay, run, caches, share } = inspector;

/** The functions that a cell has without an import. */
export const cellGlobals = { loadPipeline, inspect, record, replay, run, caches, share };
