import type { MadeFrom } from "../../jobs/made-from";
import type { PipelineSource } from "../../pipeline/load";
import type { Currency } from "../../protocol/caches-panel";
import type { CallContext } from "../../system/worker-port";
import { watchPaths } from "../pipeline-view/watch";
import type { Session } from "../session";

/** Sends whether a layer is still what its pipeline would give, and again whenever that changes. */
export async function watchLayer(session: Session, id: string, { signal, emit }: CallContext): Promise<void> {
  if (!session.layers.has(id)) return;
  const open = session.layers.get(id);
  const { kind, ending } = open.layer.info;
  const isCache = kind === "cache" && ending === "completed";
  if (!isCache && !open.madeFrom) return;
  const send = onlyNews<Currency>(emit);

  async function look(): Promise<string[]> {
    const wanted = open.wantedSource?.() ?? open.source;
    if (!isCache) {
      const { changes, files } = await session.changesSince(
        [open.madeFrom as MadeFrom],
        wanted as PipelineSource,
        signal,
      );
      send({ outdated: changes });
      return files;
    }
    const judge = (only?: PipelineSource): ReturnType<Session["surveyCaches"]> =>
      session.surveyCaches({ ids: [id], only }, signal);
    const own = await judge(open.source);
    const asWanted = wanted === open.source ? own : await judge(wanted);
    const verdict = asWanted.entries.at(0)?.freshness;
    send({
      freshness: own.entries.at(0)?.freshness,
      outdated: verdict?.state === "stale" ? verdict.reasons : [],
    });
    return asWanted.files;
  }
  const onFault = (): void => send({ outdated: [UNREADABLE] });
  await watchPaths({ look, onFault, hints: session.hints }, signal);
}

export const UNREADABLE = "its pipeline cannot be read now";

/** Leaves out an event that repeats the one before. */
export function onlyNews<Event>(emit: (event: Event) => void): (event: Event) => void {
  let last: string | undefined;
  return (event) => {
    const text = JSON.stringify(event);
    if (text !== last) emit(event);
    last = text;
  };
}
