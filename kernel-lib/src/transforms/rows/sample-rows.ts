import { dropping } from "../../engine/passage";
import type { RunContext, Transform } from "../../engine/transform";
import { InspectorError } from "../../errors";
import { countText } from "../../protocol/labels";
import { appendFields } from "../../values/field";
import { concatRows } from "../../values/value";
import { counterField } from "../options/added-fields";
import { requireText, textOr } from "../options/settings";

const RANGE = /^(\d+)(?:\.\.(\d+))?$/;

export const sampleRows: Transform = {
  ids: ["SampleRows"],
  label: "Sample rows",
  family: "rows",
  nature: "pure",
  passes(step) {
    const lines = step.context.variables.resolve(textOr(step.settings, "linesrange", ""));
    const ranges = readRanges(lines.split(","));
    return dropping(
      step,
      ({ line }) =>
        !ranges.some(({ first, last }) => first <= line && line <= last) &&
        `It is row ${countText(line)} here, and the sample takes only the lines ${lines}.`,
      ranges.map(({ first, last }) => `line BETWEEN ${first} AND ${last}`).join(" OR ") || undefined,
    );
  },
  configure(settings, { variables, environment }) {
    const parts = variables.resolve(requireText(settings, "linesrange", "Lines range")).split(",");
    const ranges = readRanges(parts);
    const ignored = parts.find((part) => part !== "" && !RANGE.test(part));
    const lineField = variables.resolve(settings.text("linenumfield"));

    async function run({ input, output, note }: RunContext): Promise<void> {
      if (ignored) note(`Hop ignores "${ignored}" among its lines. Write 5 or 5..9, without spaces.`);
      let [line, current] = [0, 0];
      for await (const rows of input) {
        for (const row of rows) {
          line++;
          while (ranges[current]?.last < line) current++;
          if (ranges[current]?.first <= line) output.put(lineField ? concatRows(row, [BigInt(line)]) : row);
        }
        if (line >= (ranges.at(-1)?.last ?? 0)) return;
      }
    }
    const added = lineField ? [counterField(lineField, environment)] : [];
    return { open: ({ inputFields }) => ({ fields: appendFields(inputFields, added), run }) };
  },
};

/** In ascending order. */
function readRanges(parts: readonly string[]): { first: number; last: number }[] {
  const ranges = parts
    .flatMap((part) => {
      const [, first, last = first] = RANGE.exec(part) ?? [];
      return first ? [{ part, first: Number(first), last: Number(last) }] : [];
    })
    .sort((a, b) => a.first - b.first);
  for (const [position, { part, first, last }] of ranges.entries()) {
    if (first > last || last >= 2 ** 31) throw new InspectorError(`"${part}" is no range of lines.`);
    const before = ranges[position - 1];
    if (before?.last >= first)
      throw new InspectorError(`The lines "${before.part}" and "${part}" overlap, which Hop rejects.`);
  }
  return ranges;
}
