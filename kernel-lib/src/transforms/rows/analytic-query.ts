import { each } from "../../engine/presentation";
import type { OpenContext, RunContext, Step, Transform } from "../../engine/transform";
import { Refusal } from "../../errors";
import type { XmlElement } from "../../pipeline/xml";
import { MemoryGuard } from "../../system/memory-guard";
import { appendFields, requireField } from "../../values/field";
import { concatRows, pickValues, type Row } from "../../values/value";
import { textOr } from "../options/settings";
import { groupNames } from "./grouping/options";
import { groupPassage } from "./grouping/passages";
import { keysNamed, rowOrder } from "./row-order";

export const analyticQuery: Transform = {
  ids: ["AnalyticQuery"],
  label: "Analytic query",
  family: "group",
  shows: {
    "Group by": each("group/field"),
    Aggregates: each("fields/field", "{aggregate} = {type}({subject})"),
  },
  nature: "pure",
  passes: (step) => [groupPassage(step, { keepsRows: true })],
  configure(settings, { environment }) {
    const keyNames = groupNames(settings);
    const queries = settings.children("fields/field").map(readQuery);

    function open({ inputFields: fields }: OpenContext): Step {
      const order = rowOrder(keysNamed(fields, keyNames), environment);
      const subjects = queries.map(({ subject }) => [requireField(fields, subject)]);
      const offsets = queries.map(({ offset }) => offset);
      const [ahead, behind] = [Math.max(0, ...offsets), -Math.min(0, ...offsets)];

      async function run({ input, output }: RunContext): Promise<void> {
        const guard = new MemoryGuard("the rows that it looks at");
        let window: Row[] = [];
        let next = 0;
        const putNext = (): void => {
          let row = window[next];
          for (const [position, offset] of offsets.entries()) {
            const other = window[next + offset];
            row = concatRows(row, other ? pickValues(other, subjects[position]) : [null]);
          }
          output.put(row);
          next++;
        };
        await input.forEach((row) => {
          if (window.length > 0 && order(window[window.length - 1], row) !== 0) {
            while (next < window.length) putNext();
            [window, next] = [[], 0];
          }
          if (window.push(row) > 10_000) guard.hold(row);
          if (next + ahead < window.length) putNext();
          // Rows that are out of sight go in one piece, which keeps that cheap.
          if (next - behind > window.length / 2 + 16)
            [window, next] = [window.slice(next - behind - 1), behind + 1];
        });
        while (next < window.length) putNext();
      }
      const added = queries.map(({ name }, position) => ({
        ...fields[subjects[position][0]],
        name,
        origin: undefined,
      }));
      return { fields: appendFields(fields, added), run };
    }
    return { open };
  },
};

interface Query {
  readonly name: string;
  readonly subject: string;
  /** In rows; negative looks back. */
  readonly offset: number;
}

function readQuery(element: XmlElement): Query {
  const [name, subject, type] = ["aggregate", "subject", "type"].map((tag) => textOr(element, tag, ""));
  const distance = element.integer("valuefield", 1);
  if ((type !== "LEAD" && type !== "LAG") || distance < 0)
    throw new Refusal(`"${name}" must be a LEAD or a LAG by 0 or more rows; anything else is not supported.`);
  return { name, subject, offset: type === "LEAD" ? distance : -distance };
}
