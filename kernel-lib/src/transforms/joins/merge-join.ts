import { Batch } from "../../columns/batch";
import { PickedRows } from "../../columns/picked-rows";
import { BATCH_BYTES, BATCH_ROWS } from "../../engine/outbox";
import { each } from "../../engine/presentation";
import type { OpenContext, RunContext, Step, Transform } from "../../engine/transform";
import { InspectorError, withContext } from "../../errors";
import type { XmlElement } from "../../pipeline/xml";
import { appendFields, positionsOf, type ValueEnvironment } from "../../values/field";
import { type Row, rowBytes } from "../../values/value";
import { requireText, textOr, textsOf } from "../options/settings";
import { type Keys, type RowOrder, rowOrder } from "../rows/row-order";
import { RowCursor } from "./row-cursor";
import { type SideOptions, sortedJoinPassages } from "./sorted-join";

export const mergeJoin: Transform = {
  ids: ["MergeJoin"],
  label: "Merge join",
  family: "join",
  shows: {
    "Join type": "join_type",
    First: "transform1",
    "First keys": each("keys_1/key", "{}"),
    Second: "transform2",
    "Second keys": each("keys_2/key", "{}"),
  },
  nature: "pure",
  passes: (step) => sortedJoinPassages(step, readMergeJoin(step.settings)),
  ports: (settings) => ({ infos: textsOf([settings.child("transform1"), settings.child("transform2")]) }),
  configure(settings, { environment }) {
    const options = readMergeJoin(settings);
    return { open: (context) => open(options, context, environment) };
  },
};

const JOIN_TYPES = ["INNER", "LEFT OUTER", "RIGHT OUTER", "FULL OUTER"];

function readMergeJoin(settings: XmlElement): SideOptions[] {
  const type = textOr(settings, "join_type", "").toUpperCase();
  if (!JOIN_TYPES.includes(type)) {
    throw new InspectorError(`The join type "${type}" is none of ${JOIN_TYPES.join(", ")}.`);
  }
  return ["LEFT OUTER", "RIGHT OUTER"].map((outerType, index) => ({
    source: requireText(settings, `transform${index + 1}`, index ? "Second transform" : "First transform"),
    keyNames: settings.children(`keys_${index + 1}/key`).map((key) => key.content),
    keepsUnmatched: type === outerType || type === "FULL OUTER",
  }));
}

interface Side extends Keys {
  readonly source: string;
  readonly keepsUnmatched: boolean;
  readonly order: RowOrder;
}

function open(options: readonly SideOptions[], context: OpenContext, environment: ValueEnvironment): Step {
  const [left, right] = options.map(({ source, keyNames, keepsUnmatched }): Side => {
    const fields = context.fieldsFrom(source);
    const indexes = withContext(`The keys of "${source}"`, () => positionsOf(fields, keyNames));
    const order = rowOrder({ fields, indexes }, environment);
    return { source, keepsUnmatched, fields, indexes, order };
  });
  const order = rowOrder(left, environment, right);
  return { fields: appendFields(left.fields, right.fields), run: (run) => join(left, right, order, run) };
}

/** A large value that a key repeats is copied each time, so every so many pairs of one key are measured. */
const MEASURED_PAIRS = 16;

/** Like Hop it trusts that both sides are sorted, and so misses the same matches if they are not. */
async function join(left: Side, right: Side, order: RowOrder, context: RunContext): Promise<void> {
  const { output } = context;
  const [lefts, rights] = [left, right].map(
    ({ source, indexes }) => new RowCursor(context.inputFrom(source), indexes),
  );
  const [leftRows, rightRows] = [left, right].map(({ fields }) => new PickedRows(fields.length));
  function putPicked(): void {
    const { length } = leftRows;
    if (length > 0)
      output.putBatch(Batch.ofColumns(length, [...leftRows.take().lendAll(), ...rightRows.take().lendAll()]));
  }
  const fetch = (cursor: RowCursor): Promise<void> => (putPicked(), cursor.fetch());
  /** Also notes a key that comes out of order. */
  const sameKey = (side: Side, row: Row, next: Row | undefined): boolean => {
    const step = next ? side.order(row, next) : -1;
    if (step > 0) {
      context.note(
        `The rows from "${side.source}" are not sorted by the join's keys, so matches may be missing.`,
      );
    }
    return step === 0;
  };

  await lefts.fetch();
  await rights.fetch();
  using _ = { [Symbol.dispose]: putPicked };
  while ((lefts.row && (rights.row || left.keepsUnmatched)) || (rights.row && right.keepsUnmatched)) {
    const [leftRow, rightRow] = [lefts.row, rights.row];
    const lead = leftRow && rightRow ? order(leftRow, rightRow) : leftRow ? -1 : 1;
    if (leftRow && rightRow && lead === 0) {
      const matches: { batch: Batch; place: number }[] = [];
      do {
        matches.push({ batch: rights.batch, place: rights.place });
        if (!rights.advance()) await fetch(rights);
      } while (sameKey(right, rightRow, rights.row));
      let pairs = 0;
      let batchRows = BATCH_ROWS;
      do {
        for (const { batch, place } of matches) {
          leftRows.add(lefts.batch, lefts.place);
          rightRows.add(batch, place);
          if (++pairs % MEASURED_PAIRS === 0)
            batchRows = Math.min(
              BATCH_ROWS,
              BATCH_BYTES / (rowBytes(lefts.batch.row(lefts.place)) + rowBytes(batch.row(place))),
            );
          if (leftRows.length < batchRows) continue;
          putPicked();
          await output.flush();
        }
        if (!lefts.advance()) await fetch(lefts);
      } while (sameKey(left, leftRow, lefts.row));
    } else if (leftRow && lead < 0) {
      if (left.keepsUnmatched) {
        leftRows.add(lefts.batch, lefts.place);
        rightRows.addNulls();
      }
      if (!lefts.advance()) await fetch(lefts);
      if (rightRow) sameKey(left, leftRow, lefts.row);
    } else if (rightRow) {
      if (right.keepsUnmatched) {
        leftRows.addNulls();
        rightRows.add(rights.batch, rights.place);
      }
      if (!rights.advance()) await fetch(rights);
      if (leftRow) sameKey(right, rightRow, rights.row);
    }
  }
  putPicked();
  await lefts.drain();
  await rights.drain();
}
