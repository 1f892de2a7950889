// One of the threads of `helper-threads.ts`. It plans each step anew, in a context that has no files and no pipeline.
import { parentPort } from "node:worker_threads";
import type { Batch } from "../../columns/batch";
import { compacted } from "../../columns/gather";
import type { ConfigureContext, OpenContext, RunContext, Walk } from "../../engine/transform";
import { Variables } from "../../pipeline/variables";
import { XmlElement } from "../../pipeline/xml";
import { batchOfBytes, batchToBytes } from "../../system/batch-bytes";
import { registry } from "../registry";
import { CLAIM, type Exchanged, type Recipe, type Reply, type Request, SLICE_ROWS } from "./helper-threads";

/** Gives the results for some rows, or undefined if the step itself has to see them. */
type Work = (rows: Batch) => Uint8Array | undefined;

const works = new Map<number, Work>();
const reply = (message: Reply): void => parentPort?.postMessage(message);

const elementOf = ({ tag, elements, content }: Recipe["settings"]): XmlElement =>
  new XmlElement(tag, elements.map(elementOf), content);

async function plan(recipe: Recipe, { reads, results }: Exchanged): Promise<Work> {
  const { inputFields, handlesErrors } = recipe;
  const told = new Set<string>();
  const tell = (...what: unknown[]): void => void told.add(JSON.stringify(what));
  const context: Partial<ConfigureContext> = {
    handlesErrors,
    variables: new Variables(new Map(recipe.variables)),
    environment: { ...recipe.environment, onDifference: tell, onLazyEffect: tell, onShortYear: tell },
  };
  const configured = registry(recipe.type)?.configure?.(
    elementOf(recipe.settings),
    context as ConfigureContext,
  );
  const step = await configured?.open({ inputFields, handlesErrors } as OpenContext);
  let made: Batch | undefined;
  const enter = await new Promise<(batch: Batch) => Walk>((resolve, reject) => {
    const input: Partial<RunContext["input"]> = { walk: async (enter) => resolve(enter) };
    const output: Partial<RunContext["output"]> = { putBatch: (batch) => void (made = batch), reject() {} };
    step?.run({ input, output, note: (text) => tell(text) } as RunContext).catch(reject);
  });
  const positions = inputFields.map((_, position) => reads.indexOf(position));
  const resultFields = results.flatMap((position) => step?.fields[position] ?? []);
  return (rows) => {
    const toldBefore = told.size;
    const { visit, leave } = enter(rows.select(positions));
    made = undefined;
    try {
      for (let place = 0; place < rows.length; place++) {
        const waiting = visit(place);
        if (waiting) return void waiting.catch(() => {});
      }
    } catch {
      return undefined;
    } finally {
      leave?.();
    }
    const whole = made as Batch | undefined;
    if (whole?.length !== rows.length || told.size > toldBefore) return undefined;
    // A pooled buffer would be copied whole.
    return new Uint8Array(batchToBytes(compacted(whole.select(results), resultFields)));
  };
}

function help(step: number, bytes: Uint8Array, claims: Int32Array): void {
  const work = works.get(step);
  const batch = batchOfBytes(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
  for (let slice = claims.length - 1; work && slice >= 0; slice--) {
    const claim = Atomics.compareExchange(claims, slice, CLAIM.free, CLAIM.helper);
    if (claim === CLAIM.step) return;
    if (claim === CLAIM.helper) continue;
    const results = work(batch.slice(slice * SLICE_ROWS, (slice + 1) * SLICE_ROWS));
    reply({ step, slice, bytes: results });
    // What is told only once must be told of the first row that it concerns.
    if (!results) return;
  }
}

parentPort?.on("message", (request: Request) => {
  const { step } = request;
  if ("claims" in request) return help(step, request.bytes, request.claims);
  void plan(request.recipe, request.exchanged).then((work) => {
    works.set(step, work);
    reply({ step });
  });
});
