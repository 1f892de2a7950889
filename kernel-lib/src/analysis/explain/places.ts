// Where a reader's rows stand in their files. The reader itself tells, by reading them again.
import { relative } from "node:path";
import { groupBy } from "../../collections";
import { configureCopy, resourcesRead } from "../../engine/configure";
import type { Origin } from "../../engine/origin";
import { RunResult } from "../../engine/run-result";
import type { Input, Output, Resource, RunContext } from "../../engine/transform";
import { listed, quoted } from "../../engine/value-words";
import { InspectorError } from "../../errors";
import { fileChunks } from "../../formats/text/text-stream";
import { homeOf } from "../../pipeline/load";
import { isWithin } from "../../pipeline/paths";
import { withoutCredentials } from "../../pipeline/uris";
import { countText } from "../../protocol/labels";
import { sqlText } from "../../system/duckdb";
import { mayChangeFile } from "../../workflows/survey";
import type { Flow } from "../lineage/flow";
import { InputRows } from "../lineage/input-rows";
import { factsOf } from "../lineage/transform-input";
import type { AddedField } from "./layers";
import type { Place } from "./trail";

/** From the row at `first` on, each row stands in the next line. */
interface Stretch {
  readonly first: number;
  readonly file: string;
  readonly line: number;
}

export class Places {
  private constructor(
    private readonly place: Place,
    private readonly stretches: readonly Stretch[],
    private readonly unit: "line" | "row",
    /** What it reads, if that has a short name. */
    readonly name?: string,
  ) {}

  static async of(place: Place, origin: Origin): Promise<Places> {
    const {
      frame: { flow },
      name,
      output,
    } = place;
    const files =
      origin.query || origin.table ? [] : (await sourcesOf(flow, name)).filter(({ kind }) => kind === "file");
    const isPlain = flow.topology.copies(name) === 1 && output.links[0].stream.id.kind === "MAIN";
    const isReadable = isPlain && output.links[0].stream.info.freshness?.state !== "stale";
    const find = async (): Promise<Stretch[] | undefined> =>
      (await lineByLine(place, origin, files)) ?? readAgain(place);
    const stretches = origin.places && isReadable ? await find().catch(unlessOurs) : undefined;
    if (stretches) {
      const names = new Set(stretches.map(({ file }) => file));
      return new Places(
        place,
        stretches,
        origin.places ?? "line",
        names.size > 1 ? `${countText(names.size)} files` : [...names][0],
      );
    }
    const file = files.length === 1 ? shortPath(flow, files[0].name) : undefined;
    return new Places(place, [], "row", file);
  }

  /** Such as "in orders.csv, lines 3 and 9". */
  async words(ids: readonly number[]): Promise<string> {
    const {
      frame: { flow },
      output,
    } = this.place;
    const positions = await flow.scratch.all(
      `SELECT position FROM ${output.places} WHERE id IN (${ids.join(", ")}) ORDER BY position`,
    );
    const places = positions.map(([position]) => {
      const { first, file, line } = this.stretches.findLast((each) => each.first <= Number(position)) ?? {
        first: 0,
        file: this.name,
        line: 1,
      };
      return { file, number: String(line + Number(position) - first) };
    });
    const texts = [...groupBy(places, ({ file }) => file)].map(
      ([file, own]) =>
        `in ${file ? `${file}, ` : ""}${this.unit}${own.length > 1 ? "s" : ""} ${listed(own.map(({ number }) => number))}`,
    );
    return texts.join(" and ");
  }

  /** The fields that say so in a layer, and the rows with what those need. */
  async columns(rows: string): Promise<{ from: string; added: AddedField[] }> {
    const { stretches, name } = this;
    const added = (file: string | undefined, number: string): AddedField[] => [
      ...(file ? [{ name: "source_file", type: "String", sql: file } as const] : []),
      { name: `source_${this.unit}`, type: "Integer", sql: number },
    ];
    if (stretches.length < 2)
      return { from: rows, added: added(name && sqlText(name), `position + ${stretches[0]?.line ?? 1}`) };
    const table = await this.place.frame.flow.scratch.fill(
      "first BIGINT, file VARCHAR, first_line BIGINT",
      async (add) => {
        for (const { first, file, line } of stretches) add(first, file, line);
      },
    );
    return {
      from: `(FROM ${rows} ASOF JOIN ${table} ON position >= first ORDER BY position)`,
      added: added("file", "first_line + position - first"),
    };
  }
}

function unlessOurs(error: unknown): undefined {
  if (!(error instanceof InspectorError)) throw error;
  return undefined;
}

/** None for a transform that our engine cannot run. */
export async function sourcesOf({ topology }: Flow, name: string): Promise<readonly Resource[]> {
  const read = async (): Promise<readonly Resource[]> => resourcesRead(configureCopy(topology, name, 0));
  return (await read().catch(unlessOurs)) ?? [];
}

export function shortPath({ topology, words }: Flow, path: string): string {
  const home = homeOf(topology.pipeline);
  return words.mask(isWithin(path, home) ? relative(home, path) : withoutCredentials(path));
}

/** A file with just as many lines as rows needs no reader. */
async function lineByLine(
  { frame: { flow }, output }: Place,
  { headerLines }: Origin,
  files: readonly Resource[],
): Promise<Stretch[] | undefined> {
  const path = files.length === 1 && files[0].name;
  if (!path || headerLines === undefined || flow.staged.some((target) => mayChangeFile(target, path)))
    return undefined;
  let [breaks, isEnded] = [0, true];
  for await (const chunk of fileChunks(path)) {
    for (let at = chunk.indexOf(0x0a); at >= 0; at = chunk.indexOf(0x0a, at + 1)) breaks++;
    isEnded = chunk.at(-1) === 0x0a;
  }
  const fits = breaks + Number(!isEnded) === headerLines + output.count;
  return fits ? [{ first: 0, file: shortPath(flow, path), line: headerLines + 1 }] : undefined;
}

/** Undefined if the files are not as the recording saw them. */
async function readAgain({ frame: { flow }, name, output }: Place): Promise<Stretch[] | undefined> {
  const { scratch, staged } = flow;
  const stretches: Stretch[] = [];
  let count = 0;
  let last = { path: "", sheet: undefined as string | undefined, line: 0, file: "" };
  const placeRow: RunContext["placeRow"] = (path, line, sheet) => {
    if (path !== last.path || sheet !== last.sheet) {
      if (staged.some((target) => mayChangeFile(target, path)))
        throw new InspectorError("Only the rehearsal saw this file.");
      last = {
        path,
        sheet,
        line: -1,
        file: shortPath(flow, path) + (sheet === undefined ? "" : `, sheet ${quoted(sheet)}`),
      };
    }
    if (line !== last.line + 1) stretches.push({ first: count, file: last.file, line });
    last.line = line;
    count++;
  };
  const facts = factsOf(flow, name);
  const refuse = (): never => {
    throw new InspectorError("It cannot be read again.");
  };
  const inputOf = (sources: readonly string[]): Input => {
    const { rows, codec } = InputRows.into(flow, name, sources);
    const forEach: Input["forEach"] = async (visit) => {
      for await (const batch of scratch.read(rows, { codec, order: "position" }))
        for (const { row } of batch) await visit(row);
    };
    return { forEach, read: refuse, readBatch: refuse, walk: refuse, [Symbol.asyncIterator]: refuse };
  };
  const ignore = (): void => {};
  const nowhere: Output = {
    ...{ put: ignore, putTo: ignore, putBatch: ignore, reject: ignore, full: false },
    // The turn lets DuckDB's answers and a cancel through.
    flush: () => new Promise<void>(setImmediate).then(() => scratch.signal.throwIfAborted()),
  };
  const scratchFolder = (): Promise<string> => Promise.resolve(scratch.database.workFolder);
  const step = await configureCopy(flow.topology, name, 0).configured.open({
    ...{ ...facts, isAllowedToWrite: false, openChild: refuse, childRuns: refuse },
  });
  await using result = new RunResult(undefined, scratchFolder);
  await step.run({
    ...{
      input: inputOf(facts.mainSources),
      inputFrom: (source) => inputOf([source]),
      separateInputs: refuse,
    },
    ...{ output: nowhere, copy: 0, copies: 1, held: true, isAllowedToWrite: false, runWrites: false },
    ...{
      signal: scratch.signal,
      scratchFolder,
      result,
      shared: (_, create) => create(),
      note: ignore,
      count: ignore,
      placeRow,
    },
  });
  return count === output.count ? stretches : undefined;
}
