import { layoutConflict } from "../../engine/layouts";
import { mergedInputs } from "../../engine/passage";
import type { OpenContext, RunContext, Step, Transform } from "../../engine/transform";
import { InspectorError } from "../../errors";
import { type Field, positionsOf, requireField, type ValueEnvironment } from "../../values/field";
import { withBytesInPlace } from "../../values/lazy";
import { hopDoes } from "../../values/releases";
import type { Row } from "../../values/value";
import { isRejectable } from "../faults";
import { withoutBlanks } from "../options/field-definition";
import { listedNames, textOr } from "../options/settings";
import { placeIn, type RowOrder, rowOrder, sortKeysText } from "../rows/row-order";
import { RowCursor } from "./row-cursor";

export const sortedMerge: Transform = {
  ids: ["SortedMerge"],
  label: "Sorted merge",
  family: "join",
  shows: { Keys: sortKeysText },
  nature: "pure",
  passes: (step) =>
    mergedInputs(step).map((passage) => ({
      ...passage,
      decidedBy: positionsOf(step.inputFields, listedNames(step.settings)),
    })),
  configure(settings, { environment }) {
    const keys = settings
      .children("fields/field")
      .map((element) => ({ name: textOr(element, "name", ""), ascending: element.flag("ascending") }));

    /** Hop merges in the direction that an earlier sort left on the fields. The setting only marks the output. */
    function open(context: OpenContext): Step {
      const last = context.sources.at(-1);
      const inputFields = last === undefined ? [] : context.fieldsFrom(last);
      for (const source of context.sources) {
        const conflict = layoutConflict(inputFields, context.fieldsFrom(source));
        if (conflict)
          throw new InspectorError(
            `Rows from "${source}" cannot be mixed with those from "${last}": ${conflict}.`,
          );
      }
      const indexes = keys.map(({ name }) => requireField(inputFields, name));
      const fields = [...inputFields];
      for (const [position, index] of indexes.entries())
        fields[index] = withoutBlanks({
          ...fields[index],
          descending: !keys[position].ascending || undefined,
        });
      const order = rowOrder({ fields: inputFields, indexes }, environment);
      return { fields, run: (run) => merge(order, fields, run, environment) };
    }
    return { open };
  },
};

async function merge(
  order: RowOrder,
  fields: readonly Field[],
  { separateInputs, output }: RunContext,
  environment: ValueEnvironment,
): Promise<void> {
  const cursors = separateInputs().map((input) => new RowCursor(input));
  for (const cursor of cursors) await cursor.fetch();
  const lazyField = fields.find(({ lazy }) => lazy);
  const rowAt = ({ row }: RowCursor): Row =>
    lazyField ? withBytesInPlace(row as Row, fields) : (row as Row);
  function compare(a: RowCursor, b: RowCursor): number {
    try {
      // Hop reads both rows by the fields of the first.
      return order(a.row as Row, rowAt(b));
    } catch (error) {
      if (!lazyField || !isRejectable(error) || !hopDoes(environment, "mergesBadKeys")) throw error;
      environment.onLazyEffect?.(lazyField, "takes keys that it cannot read for equal");
      return 0;
    }
  }
  const queue = cursors
    .filter(({ row }) => row)
    .reverse()
    .sort(compare);
  for (let cursor = queue.shift(); cursor; cursor = queue.shift()) {
    output.put(rowAt(cursor));
    if (!cursor.advance()) await cursor.fetch();
    if (cursor.row) queue.splice(placeIn(queue, cursor, compare), 0, cursor);
  }
}
