import { Batch } from "../columns/batch";
import { looksLikeGeometry } from "../geometry/read";
import type { StoreReader } from "../store/store-reader";
import type { Field } from "../values/field";
import { converted, type Value } from "../values/value";

/** Non-null values of a field that are all looked at. After them, one per batch is. */
const PROBED_VALUES = 1000;
const ENOUGH_HITS = 20;

/** A field of this name holds geometry even if none of its values can be read. */
const GEOMETRY_NAME = /(^|[^a-z])(geom|geometry|geometrie|e?wkt|e?wkb)$/i;

interface Candidate {
  readonly position: number;
  readonly isNamed: boolean;
  isKnown?: boolean;
  probed: number;
  hits: number;
}

/** Finds the fields that hold geometry: by type, by value, and by name. */
export class GeometryFields {
  private readonly candidates: Candidate[];

  constructor(
    private readonly fields: readonly Field[],
    /** The field that the user chose. It comes first, whatever it holds. */
    private readonly chosen?: number,
  ) {
    this.candidates = fields.flatMap(({ name, type }, position) =>
      type === "String" || type === "Binary"
        ? [{ position, isNamed: GEOMETRY_NAME.test(name), probed: 0, hits: 0 }]
        : [],
    );
  }

  observe(batch: Batch): void {
    for (const candidate of this.candidates) {
      for (let index = 0; index < batch.length && candidate.hits < ENOUGH_HITS; index++) {
        const value = converted(batch.column(candidate.position).at(index));
        if (!value) continue;
        if (isGeometry(value)) candidate.hits++;
        if (++candidate.probed >= PROBED_VALUES) break;
      }
    }
  }

  /** For fields whose values come from another store, and are not observed. `known` are its geometry fields. */
  async inherit(reader: StoreReader, known: readonly number[]): Promise<void> {
    for await (const rows of reader.scan()) {
      this.observe(Batch.ofRows(rows));
      break;
    }
    for (const candidate of this.candidates) candidate.isKnown = known.includes(candidate.position);
  }

  /** The likeliest first. */
  get positions(): number[] {
    const typed = this.fields.flatMap(({ type }, position) => (type === "Geometry" ? [position] : []));
    const isMostly = ({ hits, probed }: Candidate): number => Number(hits > 0 && hits * 4 >= probed);
    const found = this.candidates
      .filter(({ hits, isNamed, isKnown }) => hits > 0 || isNamed || isKnown)
      .sort((a, b) => isMostly(b) - isMostly(a) || Number(b.isNamed) - Number(a.isNamed))
      .map(({ position }) => position);
    return [...new Set([...(this.chosen === undefined ? [] : [this.chosen]), ...typed, ...found])];
  }
}

function isGeometry(value: Value): boolean {
  return (typeof value === "string" || ArrayBuffer.isView(value)) && looksLikeGeometry(value);
}
