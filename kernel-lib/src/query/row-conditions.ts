import type { Criteria } from "../protocol/criteria";
import { fieldAt } from "../protocol/row-filter";
import { isGeometryTrait, UNPLACED } from "../protocol/traits";
import type { StoreReader } from "../store/store-reader";
import type { Database } from "../system/duckdb";
import type { CriteriaSql } from "./criteria-sql";
import { GeometryTraits } from "./geometry-traits";
import type { RowSet } from "./row-set";
import { type Lease, SharedWork } from "./shared-work";

/** What only the map knows of a store's rows. */
export interface RowPlaces {
  rowsWithin(within: NonNullable<Criteria["within"]>, signal?: AbortSignal): Promise<RowSet>;
  rowsUnplaced(field: number, signal?: AbortSignal): Promise<RowSet>;
}

/** Makes criteria into SQL conditions, with what they need beside the store: the traits and places of geometry. */
export class RowConditions {
  private readonly traits: SharedWork<GeometryTraits>;

  constructor(
    private readonly database: Database,
    private readonly reader: StoreReader,
    readonly sql: CriteriaSql,
    readonly places: RowPlaces,
  ) {
    this.traits = new SharedWork(4, ({ table }) => database.all(`DROP TABLE ${table}`));
  }

  async with<R>(
    criteria: Criteria,
    signal: AbortSignal | undefined,
    use: (where: string) => Promise<R>,
  ): Promise<R> {
    using lease = await this.lease(criteria, signal);
    return await use(lease.result);
  }

  /** The condition holds until the lease is disposed. */
  async lease(criteria: Criteria, signal?: AbortSignal): Promise<Lease<string>> {
    const traits = new Map<number, Lease<GeometryTraits>>();
    const unplaced = new Map<number, RowSet>();
    const release = (): void => traits.forEach((lease) => lease[Symbol.dispose]());
    try {
      for (const { field, operator, value = "" } of criteria.groups.flat()) {
        if (operator === "is" && value === UNPLACED)
          unplaced.set(field, await this.places.rowsUnplaced(field, signal));
        else if (operator === "is" && isGeometryTrait(value) && !traits.has(field))
          traits.set(field, await this.leaseTraits(field, signal));
      }
      const where = this.sql.where(
        criteria,
        (field, trait) =>
          (trait === UNPLACED ? unplaced.get(field)?.sql : traits.get(field)?.result.condition(trait)) ??
          "false",
      );
      const within = criteria.within && (await this.places.rowsWithin(criteria.within, signal)).sql;
      return { result: within ? `${where} AND ${within}` : where, [Symbol.dispose]: release };
    } catch (error) {
      release();
      throw error;
    }
  }

  leaseTraits(field: number, signal?: AbortSignal): Promise<Lease<GeometryTraits>> {
    fieldAt(this.reader.store.fields, field);
    const build = (building: AbortSignal): Promise<GeometryTraits> =>
      GeometryTraits.build(this.database, this.reader, field, building);
    return this.traits.lease(String(field), build, signal);
  }

  close(): void {
    this.traits.clear();
  }
}
