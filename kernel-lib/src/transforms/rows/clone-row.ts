import { InspectorError } from "../../errors";
import { countLabel } from "../../protocol/labels";
import { converter } from "../../values/convert";
import { type Field, newField, positionsOf } from "../../values/field";
import type { Row } from "../../values/value";
import { parseCount, requireText, textOr } from "../options/settings";
import { rowByRow } from "../steps/row-by-row";

export const cloneRow = rowByRow({
  ids: ["CloneRow"],
  label: "Clone row",
  family: "rows",
  nature: "pure",
  passes: (_, planned) => [
    { ...planned, multiplies: (_, count) => `It gets ${countLabel(count - 1, "clone")}.` },
  ],
  configure(settings, { variables, environment }) {
    const fieldIf = (flag: string, path: string, label: string): string | undefined =>
      settings.flag(flag) ? requireText(settings, path, label) : undefined;
    const countField = fieldIf("nrcloneinfield", "nrclonefield", "Nr clone field");
    const clones = countField
      ? 0
      : (parseCount(variables.resolve(textOr(settings, "nrclones", "")), environment) ?? 0);
    const flagField = variables.resolve(fieldIf("addcloneflag", "cloneflagfield", "Clone flag field"));
    const numberField = variables.resolve(fieldIf("addclonenum", "clonenumfield", "Clone num field"));
    const added: Field[] = [];
    if (flagField) added.push({ name: flagField, type: "Boolean" });
    if (numberField) added.push(newField(numberField, "Integer", environment));
    const marks = (number: number): Row => (flagField ? [number > 0, BigInt(number)] : [BigInt(number)]);
    return (row) => {
      const reads = positionsOf(row.input, countField ? [countField] : []);
      const toInteger =
        countField && converter(row.input[reads[0]], { name: countField, type: "Integer" }, environment);
      row.addRepeated(added, reads, function* (_, [cell]) {
        yield marks(0);
        const count = toInteger ? toInteger(cell) : clones;
        if (count === null) throw new InspectorError(`The number of clones in "${countField}" is null.`);
        for (let number = 1; number <= Number(count); number++) yield marks(number);
      });
    };
  },
});
