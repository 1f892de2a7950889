import { type DerivedDescription, writeDerivedLayer } from "../../capture/derived-layer";
import { InspectorError } from "../../errors";
import type { StoredLayer } from "../../query/query-service";
import { verifyStore } from "../../store/parts";
import { StoreReader } from "../../store/store-reader";
import { Database } from "../../system/duckdb";
import { removeFolder, temporaryFolder } from "../../system/private-folder";
import { appendFields, type Field } from "../../values/field";
import type { Row } from "../../values/value";
import { CandidateFinder } from "./candidates";
import { CHANGE_FIELD, ChangedRows } from "./changed-rows";
import { type Filed, filedForm } from "./filed";
import {
  bySide,
  matchSchemas,
  type Schema,
  type SchemaChange,
  type SharedField,
  type Side,
  SIDES,
  type Sides,
} from "./schema";
import { SideTables } from "./side-tables";

const MEMORY = { memoryMiB: 192, peakMiB: 2048 };

export interface ComparisonRequest {
  readonly layers: Sides<StoredLayer>;
  readonly key: readonly string[];
  readonly ignore: readonly string[];
  readonly tolerance: number;
  /** Goes before the layers' titles. */
  readonly prefix: string;
  readonly basis?: string;
  /** Without a field in common, all rows are then removed and added. Otherwise that is a mistake. */
  readonly mayBeUnrelated?: boolean;
  /** If one side was read from a file with the fields of the other. */
  readonly filed?: Filed;
  readonly workFolder: string;
}

export interface Comparison {
  readonly unmatched: Sides<StoredLayer>;
  /** Only with a key. */
  readonly changed?: StoredLayer;
  readonly earlierGeometry?: StoredLayer;
  readonly duplicates?: Sides<StoredLayer>;
  readonly changesByField: [string, number][];
  readonly schemaChanges: SchemaChange[];
}

/** Compares two stores of any size, and writes what differs as layers. A failure leaves none behind. */
export async function compare(request: ComparisonRequest, signal: AbortSignal): Promise<Comparison> {
  const { layers, key, ignore, filed, workFolder } = request;
  const matched = matchSchemas(
    bySide((side) => layers[side].info),
    key,
    ignore,
  );
  if (matched.areUnrelated && !request.mayBeUnrelated)
    throw new InspectorError("The two have no field in common to compare.");
  const schema = filed ? withFile(matched, layers.after.info.fields, filed) : matched;
  await Promise.all(SIDES.map((side) => verifyStore(layers[side].store, signal)));
  await using scratchFolder = await temporaryFolder(workFolder, "diff");
  using database = await Database.open({ workFolder: scratchFolder.path, ...MEMORY });
  const comparer = new Comparer(request, schema, database, signal);
  try {
    return await comparer.run();
  } catch (error) {
    for (const { store } of comparer.written) await removeFolder(store.folder);
    throw error;
  }
}

function withFile(schema: Schema, fields: readonly Field[], filed: Filed): Schema {
  const { keys, values, changes } = schema;
  const compared = (field: SharedField): SharedField => ({
    ...field,
    filedForm: (value) => filedForm(value, fields[field.after].type, field.isGeometry, filed),
  });
  return {
    ...schema,
    keys: keys.map(compared),
    values: values.map(compared),
    changes: changes.filter(({ field, change }) => change !== "retyped" || !filed.widened.includes(field)),
  };
}

class Comparer {
  readonly written: StoredLayer[] = [];
  private readonly sides: Sides<SideTables>;
  private readonly finder: CandidateFinder;

  constructor(
    private readonly request: ComparisonRequest,
    private readonly schema: Schema,
    private readonly database: Database,
    private readonly signal: AbortSignal,
  ) {
    this.sides = bySide((side) => new SideTables(database, side, request.layers[side].store, signal));
    this.finder = new CandidateFinder(database, this.sides, schema, signal);
  }

  async run(): Promise<Comparison> {
    const { pairs, unmatched, duplicates } = await this.finder.find();
    const repeated = (side: Side, from: string): Promise<StoredLayer> =>
      this.write(side, { title: `Duplicate keys ${side}` }, this.sides[side].rows(from));
    return {
      unmatched: {
        before: await this.unmatched("before", unmatched.before, "Removed", "removed"),
        after: await this.unmatched("after", unmatched.after, "Added", "added"),
      },
      duplicates: duplicates && {
        before: await repeated("before", duplicates.before),
        after: await repeated("after", duplicates.after),
      },
      schemaChanges: this.schema.changes,
      ...(pairs ? await this.changes(pairs) : { changesByField: [] }),
    };
  }

  private unmatched(
    side: Side,
    from: string,
    title: string,
    tone: "added" | "removed",
  ): Promise<StoredLayer> {
    const fields = appendFields(this.request.layers[side].info.fields, [CHANGE_FIELD]);
    const batches = this.sides[side].rows(from);
    async function* marked(): AsyncGenerator<Row[]> {
      for await (const rows of batches) yield rows.map((row) => [...row, tone]);
    }
    return this.write(side, { title, tone, fields }, marked());
  }

  private async changes(
    pairs: string,
  ): Promise<Pick<Comparison, "changed" | "earlierGeometry" | "changesByField">> {
    const { database, signal, request, schema } = this;
    const suspicions = schema.values.map((field) => `, bool_or(${this.finder.mayDiffer([field])})`);
    const [[count, ...isSuspect]] = await database.all(
      `SELECT count(*) ${suspicions.join("")} FROM ${pairs}`,
      signal,
    );
    const suspects = schema.values.filter((_, index) => isSuspect[index]);
    const layout = new ChangedRows(
      bySide((side) => request.layers[side].info),
      suspects,
      request.tolerance,
    );
    const { fields, changes } = layout;
    const rows = layout.of(bySide((side) => this.sides[side].rows(pairs, "after_n", Number(count))));
    const changed = await this.write("after", { title: "Changed", tone: "changed", fields, changes }, rows);

    const moved = changes.filter(
      (_, index) => suspects[index].isGeometry && layout.counts.has(suspects[index].name),
    );
    const changesByField = [...layout.counts];
    if (moved.length === 0) return { changed, changesByField };
    const kept = [...schema.keys.map(({ after }) => after), ...moved.map(({ before }) => before)];
    async function* earlier(): AsyncGenerator<Row[]> {
      const positions = [...kept, ...moved.map(({ flag }) => flag)];
      for await (const batch of new StoreReader(database, changed.store).scan(positions, signal))
        yield batch.filter((row) => row.includes(true, kept.length)).map((row) => row.slice(0, kept.length));
    }
    const description = {
      title: "Changed geometry, as it was",
      tone: "before" as const,
      fields: kept.map((position) => fields[position]),
      geometryFields: moved.map((_, index) => schema.keys.length + index),
    };
    return { changed, changesByField, earlierGeometry: await this.write("before", description, earlier()) };
  }

  private async write(
    side: Side,
    own: Partial<DerivedDescription> & { title: string },
    batches: AsyncIterable<Row[]>,
  ): Promise<StoredLayer> {
    const { layers, prefix, basis, workFolder } = this.request;
    const { stream, fields, timeZone, geometryFields, assumedSrid, emptyDiffersFromNull } = layers[side].info;
    const description = {
      stream,
      fields,
      timeZone,
      geometryFields,
      assumedSrid,
      emptyDiffersFromNull,
      basis,
      ...own,
      title: prefix + own.title,
    };
    const layer = await writeDerivedLayer(this.database, workFolder, description, batches);
    this.written.push(layer);
    return layer;
  }
}
