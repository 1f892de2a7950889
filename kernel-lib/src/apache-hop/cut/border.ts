import { positionsWhere } from "../../collections";
import { Batch } from "../../columns/batch";
import type { Feed } from "../../engine/engine";
import type { Topology } from "../../engine/topology";
import { Refusal } from "../../errors";
import { charsetNamed } from "../../formats/charset";
import { xmlSettings } from "../../pipeline/secrets";
import { readRows, RowWriter } from "../../system/row-bytes";
import type { Field } from "../../values/field";
import { escapeRegExp } from "../../values/text";
import type { Row, Value } from "../../values/value";

/** Stands in a setting that Hop hands on with a field, and that means nothing for a Binary. */
const PACKED = "geometry packed by Hop Inspector";

/** Takes rows into one stage on Hop and out again, so that they lose nothing on the way. */
export class Border {
  private readonly entered: Field[] = [];

  constructor(
    private readonly topology: Topology,
    private readonly running: ReadonlySet<string>,
  ) {}

  /** Geometry that only passes through goes as our own bytes. So it needs no plugin, and keeps its text and Z. */
  enter(feed: Feed): Feed {
    this.entered.push(...feed.fields);
    const packed = positionsWhere(feed.fields, ({ name, type }) => type === "Geometry" && !this.mayUse(name));
    return {
      stream: feed.stream,
      fields: feed.fields.map((field, position) =>
        packed.includes(position) ? { ...field, type: "Binary", currencySymbol: PACKED } : field,
      ),
      async *batches() {
        for await (const { rows } of feed.batches()) yield Batch.ofRows(changed(rows, packed, pack));
      },
    };
  }

  leave(fields: readonly Field[]): { fields: Field[]; restore(rows: readonly Row[]): readonly Row[] } {
    const packed = positionsWhere(
      fields,
      (field) => field.type === "Binary" && field.currencySymbol === PACKED,
    );
    return {
      fields: fields.map((field, position) => {
        const type = packed.includes(position) ? "Geometry" : field.type;
        const before = this.entered.find((other) => other.name === field.name && other.type === type);
        if (type !== field.type) return before ?? { ...field, type, currencySymbol: undefined };
        if (!before || field.lazy || before.mask !== field.mask) return field;
        return { ...field, encoding: before.encoding, storageMask: before.storageMask };
      }),
      restore: (rows) => changed(rows, packed, (bytes) => readRows(Buffer.from(bytes as Uint8Array))[0][0]),
    };
  }

  /** A child pipeline may use any field, and a query may take each as a parameter. */
  private mayUse(field: string): boolean {
    const { graph, variables } = this.topology.pipeline;
    const word = new RegExp(`(?<![\\p{L}\\d_])${escapeRegExp(field)}(?![\\p{L}\\d_])`, "iu");
    return [...this.running].some((name) => {
      const { settings } = graph.get(name);
      const own = settings.elements.filter(({ tag }) => !/^(name|type|description)$/i.test(tag));
      return (
        this.topology.declarationOf(name)?.child !== undefined ||
        Boolean(settings.text("sql") && settings.text("lookup")) ||
        own.flatMap(xmlSettings).some(([, text]) => word.test(variables.fork().resolveIfPossible(text)))
      );
    });
  }
}

/** Refuses the fields that Hop would get otherwise than if it had made them itself. */
export function requireExactEntry(fields: readonly Field[]): void {
  for (const { name, type, lazy, encoding, mask, storageMask } of fields) {
    if (lazy && charsetNamed(encoding).name !== "UTF-8")
      throw new Refusal(`Hop could not get the bytes of the lazily read "${name}" in their encoding`);
    if (!lazy && type === "Number" && storageMask !== undefined && storageMask !== (mask ?? ""))
      throw new Refusal(`Hop could not get the mask that "${name}" was read with`);
  }
}

function changed(rows: readonly Row[], at: number[], change: (value: Value) => Value): readonly Row[] {
  if (at.length === 0) return rows;
  return rows.map((row) =>
    row.map((value, position) => (value !== null && at.includes(position) ? change(value) : value)),
  );
}

const writer = new RowWriter();

function pack(value: Value): Uint8Array {
  writer.size = 0;
  writer.write([value]);
  return Uint8Array.from(writer.bytes);
}
