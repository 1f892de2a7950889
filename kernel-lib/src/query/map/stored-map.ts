import { InspectorError } from "../../errors";
import { WORLD_EDGE } from "../../geometry/antimeridian";
import { crsCaveat, crsDefinition } from "../../geometry/crs-registry";
import type { Extent } from "../../geometry/shape";
import { Placer } from "../../protocol/placement";
import type { ColourBy, LayerSource } from "../../protocol/requests";
import { fieldAt } from "../../protocol/row-filter";
import type { View } from "../../protocol/view";
import { valueColumn } from "../../store/column-sql";
import type { StoreReader } from "../../store/store-reader";
import type { Database } from "../../system/duckdb";
import { rawIntegers } from "../../system/raw-vectors";
import type { CriteriaSql } from "../criteria-sql";
import { RowSet } from "../row-set";
import { SharedWork } from "../shared-work";
import { MapIndex } from "./map-index";
import { sceneOf } from "./scene";
import { extentOfRows, pickRows, rowsTouching, type Search } from "./touching";

const MAX_SIDE_PIXELS = 32_768;
const MAX_CLASSES = 250;

/** Answers a store's requests about the map. */
export class StoredMap {
  private readonly indexes = new SharedWork<MapIndex>(2, async (index) => index.close());
  private readonly inSight = new SharedWork<RowSet>(2);
  private readonly unplaced = new SharedWork<RowSet>(2);
  private readonly colourings = new SharedWork<Uint8Array>(1);

  constructor(
    private readonly database: Database,
    private readonly reader: StoreReader,
    private readonly sql: CriteriaSql,
    /** The rows of a view, or null for all. */
    private readonly rowsOf: (view: View, signal?: AbortSignal) => Promise<RowSet | null>,
    private readonly assumedSrid?: number,
  ) {}

  readonly geometry: LayerSource["geometry"] = ({ field, provisional }, signal) =>
    this.withIndex(
      field,
      signal,
      async (index) => (await index.stageAfter(provisional ? index.progress : 1, signal)).summary,
    );

  readonly scene: LayerSource["scene"] = async (request, signal) => {
    const { view, field, extent, width, height, colourBy, after = 1 } = request;
    checkExtent(extent);
    if (![width, height].every((side) => side >= 1 && side <= MAX_SIDE_PIXELS))
      throw new InspectorError(`A scene is 1 to ${MAX_SIDE_PIXELS} pixels wide and high.`);
    return this.withIndex(field, signal, async (index) => {
      const shown = await this.rowsOf(view, signal);
      const classes = colourBy ? await this.classesOf(colourBy, signal) : null;
      return sceneOf(await index.stageAfter(after, signal), request, { shown, classes }, signal);
    });
  };

  readonly pick: LayerSource["pick"] = ({ view, field, extent, provisional }, signal) =>
    this.search(view, field, signal, (search) => pickRows(search, checkExtent(extent)), provisional ? 0 : 1);

  readonly box: LayerSource["box"] = ({ view, field, extent, limit }, signal) =>
    this.search(view, field, signal, async (search) => {
      const touching = await rowsTouching(search, checkExtent(extent));
      const rows = [];
      for (const row of touching) {
        if (!(rows.length < limit)) break;
        rows.push(row);
      }
      return { rows, total: touching.size };
    });

  readonly extent: LayerSource["extent"] = ({ view, field }, signal) =>
    this.search(view, field, signal, extentOfRows);

  rowsWithin({ field, extent }: NonNullable<View["within"]>, signal?: AbortSignal): Promise<RowSet> {
    const find = (finding: AbortSignal): Promise<RowSet> =>
      this.search(null, field, finding, (search) => rowsTouching(search, checkExtent(extent)));
    return this.inSight.get(JSON.stringify([field, extent]), find, signal);
  }

  /** Only the rows that the map lacks are read again. */
  rowsUnplaced(field: number, signal?: AbortSignal): Promise<RowSet> {
    const find = async (finding: AbortSignal): Promise<RowSet> => {
      const { reader } = this;
      const found = new RowSet(reader.rowCount);
      const { counts, extent } = await this.geometry({ field }, finding);
      if (counts.unplaced === 0 || !extent) return found;
      const world: Extent = [-WORLD_EDGE, extent[1] - 1, WORLD_EDGE, extent[3] + 1];
      const drawn = await this.rowsWithin({ field, extent: world }, finding);
      const placer = new Placer({
        definitionOf: crsDefinition,
        caveatOf: crsCaveat,
        assumedSrid: this.assumedSrid,
      });
      const query = `SELECT n FROM ${reader.table()} WHERE ${valueColumn(field)} IS NOT NULL AND NOT ${drawn.sql}`;
      for await (const chunk of this.database.chunks(query, finding)) {
        const numbers = chunk.getColumnValues(0).map(Number);
        const rows = await reader.fetch(numbers, [field], finding);
        rows.forEach(
          ([value], index) => placer.add(value)?.georeferenced === false && found.add(numbers[index]),
        );
      }
      return found;
    };
    return this.unplaced.get(String(field), find, signal);
  }

  close(): void {
    for (const work of [this.indexes, this.inSight, this.unplaced, this.colourings]) work.clear();
  }

  private search<R>(
    view: View | null,
    field: number,
    signal: AbortSignal | undefined,
    use: (search: Search) => Promise<R>,
    after = 1,
  ): Promise<R> {
    return this.withIndex(field, signal, async (index) => {
      const shown = view && (await this.rowsOf(view, signal));
      return use({ index, stage: await index.stageAfter(after, signal), shown, signal });
    });
  }

  private async withIndex<R>(
    field: number,
    signal: AbortSignal | undefined,
    use: (index: MapIndex) => Promise<R>,
  ): Promise<R> {
    fieldAt(this.reader.store.fields, field);
    const open = async (): Promise<MapIndex> =>
      new MapIndex(this.database, this.reader, field, this.assumedSrid);
    return this.indexes.with(String(field), open, signal, (index) =>
      use(index).finally(() => {
        // The next request tries again: the disk may have room by then.
        if (index.hasFailed) this.indexes.forget(String(field));
      }),
    );
  }

  /** The class of every row. */
  private classesOf(colourBy: ColourBy, signal?: AbortSignal): Promise<Uint8Array> {
    if (colourBy.classes.length > MAX_CLASSES)
      throw new InspectorError(`A legend has at most ${MAX_CLASSES} classes.`);
    const query = `SELECT ${this.sql.classOf(colourBy)}::UINTEGER FROM ${this.reader.table()}`;
    const read = async (reading: AbortSignal): Promise<Uint8Array> => {
      const classes = new Uint8Array(this.reader.rowCount);
      let row = 0;
      await this.database.eachChunk(query, classes.length, reading, (chunk) => {
        classes.set(rawIntegers(chunk, 0), row);
        row += chunk.rowCount;
      });
      return classes;
    };
    return this.colourings.get(query, read, signal);
  }
}

function checkExtent(extent: Extent): Extent {
  if (extent.every(Number.isFinite) && extent[0] <= extent[2] && extent[1] <= extent[3]) return extent;
  throw new InspectorError("An extent is min x, min y, max x and max y.");
}
