import type { RunProgress } from "../../protocol/pipeline-panel";
import type { CallContext } from "../../system/worker-port";
import { onlyNews, UNREADABLE } from "../layers/currency";
import type { RunReport } from "../runs/run-watchers";
import type { Session } from "../session";
import { watchPaths } from "./watch";

/** Sends the counts of the file's latest run with that `loadKey`, as they grow and once they are outdated. */
export function watchCounts(
  session: Session,
  file: string,
  loadKey: string,
  { signal, emit }: CallContext,
): void {
  const send = onlyNews<RunProgress>(emit);
  let judging = new AbortController();
  function follow({ source, reached = source, madeFrom, hops, ending, startedAt }: RunReport): void {
    judging.abort();
    judging = new AbortController();
    const own = AbortSignal.any([signal, judging.signal]);
    const tell = (outdated: string[]): void =>
      void (own.aborted || send({ hops, ending, startedAt, outdated }));
    if (!madeFrom) return tell([]);
    const look = async (): Promise<string[]> => {
      const { changes, files } = await session.changesSince(madeFrom, reached, own);
      tell(changes);
      return files;
    };
    void watchPaths({ look, onFault: () => tell([UNREADABLE]), hints: session.hints }, own);
  }
  session.runs.watch(
    (report) => report.source.file === file && report.loadKey === loadKey && follow(report),
    signal,
  );
  const latest = session.runs.latest(file, loadKey);
  if (latest) follow(latest);
}
