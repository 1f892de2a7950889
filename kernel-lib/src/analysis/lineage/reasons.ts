import type { Found, PassedRows, Reason, Search, Visit } from "../../engine/passing";
import { InspectorError } from "../../errors";
import { valueColumn } from "../../store/column-sql";
import { RowCodec } from "../../store/columns";
import { convertedRow, type Row, type Value } from "../../values/value";
import type { Stream } from "./flow";
import { type Cell, union } from "./scratch";
import type { TransformInput } from "./transform-input";

/** Up to so many wanted keys are also held in memory, so that other rows need not be stored. */
const MAX_SIEVE_KEYS = 200_000;
const LAST_LINE = Number.MAX_SAFE_INTEGER;

export interface Explained extends Visit {
  readonly exit?: Stream;
  readonly tag: number;
  readonly child: number | null;
  readonly reason?: Reason;
}

export interface RowsToExplain {
  readonly input: TransformInput;
  /** As in a `Pairing`. */
  readonly pairs: string;
  readonly reasons?: string;
  /** SQL for the rows to explain: their `position`, the `child` whose way is meant or null, and any `tag`. */
  readonly asked: string;
  /** For naming another row: SQL for the `position` and `root` of rows, the fields to show, and the words. */
  readonly naming: { roots?: string; key: readonly number[]; name(row: Row, root: number | null): string };
}

/** The rows that were asked for, each with what the transform's explainer says of it. */
export async function* reasonsFor(request: RowsToExplain): AsyncGenerator<Explained[]> {
  const { explainer } = request.input.passage;
  const found = explainer?.search && (await searchFor(request, explainer.search));
  try {
    for await (const visits of visitsOf(request)) {
      const batch: Explained[] = [];
      for (const visit of visits) {
        const labels = (await found?.next())?.value ?? [];
        try {
          batch.push({ ...visit, reason: visit.reason ?? (await explainer?.explain(visit, labels)) });
        } catch (error) {
          if (!(error instanceof InspectorError)) throw error;
          batch.push(visit);
        }
      }
      yield batch;
    }
  } finally {
    await found?.return(undefined);
  }
}

async function* visitsOf({ input, pairs, reasons, asked }: RowsToExplain): AsyncGenerator<Explained[]> {
  const { flow, received } = input;
  const from = `${received.rows} JOIN ${asked} USING (position) LEFT JOIN ${rejections(input, pairs)} USING (position)
    LEFT JOIN ${reasons ?? "(SELECT 0 AS position, '' AS reason LIMIT 0)"} USING (position)`;
  const columns = ["tag", "child", "copy", "line", "rejection", "reason"];
  for await (const rows of flow.scratch.read(from, {
    columns,
    codec: received.codec,
    order: "position, child, tag",
  })) {
    const children = input.passage.explainer?.readsOutput
      ? rows.flatMap(({ cells }) => (cells[1] as number | null) ?? [])
      : [];
    const outputs = new Map<number | null, Row>();
    for (const stream of input.outputs) {
      const ids = children.filter((id) => stream.holds(id));
      const found = await stream.reader.fetch(
        ids.map((id) => id - stream.first),
        undefined,
        flow.scratch.signal,
      );
      ids.forEach((id, at) => outputs.set(id, found[at]));
    }
    yield rows.map(({ row, cells }) => {
      const [tag, child, copy, line, rejection, text] = cells as [
        number,
        number | null,
        number,
        number,
        string | null,
        string | null,
      ];
      const exit = child === null ? undefined : flow.streamOf(child);
      return {
        row: convertedRow(row),
        cells: row,
        tag,
        child,
        copy,
        line,
        exit,
        output: outputs.get(child),
        reason: text === null ? undefined : { text },
        rejection: rejection ?? undefined,
      };
    });
  }
}

/** SQL for the `position` of each rejected row, and the words of its `rejection`. */
function rejections({ flow, name, outputs }: TransformInput, pairs: string): string {
  const { graph, variables } = flow.topology.pipeline;
  const handling = graph.get(name).errorHandling;
  const added = (["descriptionField", "fieldsField", "codeField"] as const).filter((setting) =>
    variables.resolveIfPossible(handling?.[setting] ?? ""),
  );
  const queries = outputs
    .filter(({ id }) => id.kind === "ERROR")
    .map(({ fields, rows }) => {
      const column = (setting: (typeof added)[number]): string =>
        added.includes(setting)
          ? `nullif(${valueColumn(fields.length - added.length + added.indexOf(setting))}::VARCHAR, '')`
          : "NULL";
      const details = `nullif(concat_ws(', ', 'field ' || ${column("fieldsField")}, 'code ' || ${column("codeField")}), '')`;
      return `SELECT id, coalesce(trim(regexp_replace(${column("descriptionField")}, '\\s*\\n\\s*', ' ', 'g')), ${details}) AS text FROM ${rows}`;
    });
  return `(SELECT position, string_agg(text, '; ' ORDER BY id) AS rejection
    FROM ${pairs} JOIN ${union(queries, "0 AS id, '' AS text")} ON id = child GROUP BY position)`;
}

/** For each visit in turn, what was found for its keys. */
async function searchFor(
  request: RowsToExplain,
  search: Search,
): Promise<AsyncGenerator<(Found | undefined)[]>> {
  const { scratch } = request.input.flow;
  let sieve: Set<string> | undefined = new Set();
  let [keyCount, number] = [0, 0];
  const wanted = await scratch.fill("number BIGINT, key VARCHAR, line BIGINT", async (add) => {
    for await (const visits of visitsOf(request)) {
      for (const visit of visits) {
        const keys = search.keysOf(visit);
        keyCount = keys.length;
        for (const key of keys) add(number++, key, request.input.received.isOrdered ? visit.line : LAST_LINE);
        for (const key of keys) if (key !== null) sieve?.add(key);
      }
      if (sieve && sieve.size > MAX_SIEVE_KEYS) sieve = undefined;
    }
  });
  let offered = 0;
  const entries = await scratch.fill("key VARCHAR, line BIGINT, label VARCHAR", async (add) => {
    if (number === 0) return;
    // Entries without a line come before all rows, the first one nearest.
    const offer = (key: string, label: () => string, line = -++offered): void => {
      if (!sieve || sieve.has(key)) add(key, line, label());
    };
    await search.offer(offer, passedRows(request));
  });
  const labels = await scratch.table(
    `SELECT number, label FROM ${wanted} w ASOF LEFT JOIN ${entries} e ON w.key = e.key AND w.line > e.line`,
  );
  await scratch.drop(wanted, entries);
  return (async function* () {
    let own: Cell[] = [];
    for await (const rows of scratch.read(labels, { columns: ["label"], order: "number" })) {
      for (const { cells } of rows) {
        if (own.push(cells[0]) < keyCount) continue;
        yield own.map((label) => (label as Found | null) ?? undefined);
        own = [];
      }
    }
  })();
}

function passedRows({ input: { flow, received, outputs }, pairs, naming }: RowsToExplain): PassedRows {
  return async function* (wanted) {
    const positions = [...new Set([...wanted, ...naming.key])];
    // Only whole rows keep the texts that lazily read values had in their files.
    const isWhole = wanted.some((position) => received.fields[position].lazy);
    const codec = isWhole ? received.codec : new RowCodec(received.fields, positions);
    const passed = outputs.filter(({ id }) => id.kind !== "ERROR").map((stream) => stream.holdsSql("child"));
    const roots = naming.roots ?? "(SELECT 0 AS position, 0 AS root LIMIT 0)";
    const from = `${received.rows} SEMI JOIN (FROM ${pairs} WHERE ${passed.join(" OR ") || "false"}) USING (position)
      LEFT JOIN (SELECT position, min(root) AS root FROM ${roots} GROUP BY position) USING (position)`;
    for await (const rows of flow.scratch.read(from, { codec, columns: ["copy", "line", "root"] })) {
      yield rows.map(({ row: values, cells }) => {
        const [copy, line, root] = cells as [number, number, number | null];
        const row = isWhole ? values : spread(values, positions);
        return {
          row: convertedRow(row),
          cells: row,
          copy,
          line,
          name: () => naming.name(convertedRow(row), root),
        };
      });
    }
  };
}

function spread(values: Row, positions: readonly number[]): Row {
  const row: Value[] = [];
  for (const [index, position] of positions.entries()) row[position] = values[index];
  return row;
}
