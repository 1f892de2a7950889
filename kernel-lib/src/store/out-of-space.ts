import { InspectorError, messageOf } from "../errors";

/** The disk or the cache's budget is full. */
export class OutOfSpace extends InspectorError {}

/** The error as an `OutOfSpace` if that is its cause, in the words of Node, DuckDB or SQLite. */
export function asSpaceError(error: unknown, folder: string): unknown {
  const isFull = /no space left|not enough space|quota exceeded|disk is full|file too large/i.test(
    messageOf(error),
  );
  return isFull && !(error instanceof OutOfSpace)
    ? new OutOfSpace(`The disk that holds ${folder} is full.`)
    : error;
}
