import { valueComparator } from "../../values/compare";
import { positionsOf } from "../../values/field";
import type { Row } from "../../values/value";
import { counterField } from "../options/added-fields";
import { intOr, listedNames } from "../options/settings";
import { rowByRow } from "../steps/row-by-row";

export const fieldsChangeSequence = rowByRow({
  ids: ["FieldsChangeSequence"],
  label: "Add value fields changing sequence",
  family: "fields",
  nature: "pure",
  configure(settings, { variables, environment }) {
    const [start, increment] = ["start", "increment"].map((tag) =>
      BigInt(intOr(variables.resolve(settings.text(tag)), 1)),
    );
    const name = settings.text("resultfieldName");
    const names = listedNames(settings);
    return (row) => {
      const reads = names.length ? positionsOf(row.input, names) : [...row.input.keys()];
      if (!name) return;
      const comparators = reads.map((index) => valueComparator(row.input[index], environment));
      let previous: Row | undefined;
      let count = start;
      const number = (values: Row): bigint => {
        const before = previous;
        const continues = before && comparators.every((compare, at) => compare(before[at], values[at]) === 0);
        previous = [...values];
        return (count = continues ? count + increment : start);
      };
      row.add(counterField(name, environment), row.compute(reads, number));
      row.failures = { code: "FieldsChangeSequence001", field: name };
    };
  },
});
