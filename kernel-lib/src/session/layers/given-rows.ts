import { z } from "zod";
import { UsageError } from "../../errors";
import { timestampOf } from "../../formats/features/instant-column";
import type { StoredLayer } from "../../query/query-service";
import { BigDecimal } from "../../values/big-decimal";
import { type Field, isNumericType } from "../../values/field";
import { decodeValue, encodeValue, type WireRow } from "../../values/wire";
import { readNow } from "../calls";
import { checker, crsShape } from "../checker";
import { cellsOfObjects } from "../pipelines/inputs";
import { currentSurroundings, sourceFor } from "../pipelines/pipeline-source";
import { sridOfOption } from "../runs/options";
import { reportWithoutRun, Result } from "../runs/result";
import type { Session } from "../session";

export interface ArrayOptions {
  /** The EPSG code of geometry that has none. */
  crs?: number | string;
  /** In which times are shown. By default this machine's. */
  timeZone?: string;
}

const checkOptions = checker<ArrayOptions>({ crs: crsShape, timeZone: z.string() });

/** @internal An array of objects, copied at once so that later changes to it do not count. */
export class GivenRows {
  private readonly fields: Field[];
  private readonly rows: WireRow[];

  constructor(objects: readonly unknown[]) {
    const { fields, rows } = cellsOfObjects(objects, "the array");
    this.fields = fields.map(({ name, type }, field) => {
      const types = new Set(rows.flatMap((row) => (row[field][1] === null ? [] : row[field][0])));
      if (types.size < 2) return { name, type };
      if ([...types].every(isNumericType)) return { name, type: "BigNumber" };
      if ([...types].every((each) => each === "Date" || each === "Timestamp"))
        return { name, type: "Timestamp" };
      const odd = rows.findIndex((row) => row[field][1] !== null && row[field][0] !== type);
      throw new UsageError(
        `Row ${odd + 1} of the array has a ${rows[odd][field][0]} in "${name}", where earlier rows have a ${type}.`,
      );
    });
    this.rows = rows.map((row) =>
      row.map(([type, wire], field) => {
        if (wire === null || type === this.fields[field].type) return wire;
        const value = decodeValue(wire, type);
        return encodeValue(timestampOf(value) ?? BigDecimal.parse(String(value)));
      }),
    );
  }

  async store(session: Session, { crs, timeZone }: ArrayOptions): Promise<StoredLayer> {
    return session.querier.call("storeRows", {
      ...{ fields: this.fields, rows: this.rows, title: "Rows", emptyDiffersFromNull: true },
      stream: { transform: "Rows", kind: "MAIN" },
      timeZone: sourceFor("", { timeZone }, currentSurroundings()).timeZone,
      assumedSrid: sridOfOption(crs),
      workFolder: (await session.workspace()).folder,
    });
  }
}

/** @internal */
export function inspectRows(
  session: Session,
  objects: readonly unknown[],
  options: unknown,
): Promise<Result> {
  const given = readNow(() => ({
    rows: new GivenRows(objects),
    checked: { ...checkOptions(options as ArrayOptions) },
  }));
  return session.calls.add(async () => {
    const started = performance.now();
    const { rows, checked } = await given;
    const layer = await rows.store(session, checked);
    session.layers.hold(layer, "code");
    return new Result(session, "array", reportWithoutRun([layer], [], (performance.now() - started) / 1000));
  });
}
