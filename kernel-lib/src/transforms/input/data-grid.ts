import { fromNothing } from "../../engine/passage";
import type { Step, Transform } from "../../engine/transform";
import { InspectorError, withContext } from "../../errors";
import { textParser } from "../../values/convert";
import { withUniqueNames } from "../../values/field";
import type { Row, Value } from "../../values/value";
import { readField, setsEmptyString } from "../options/field-definition";

export const dataGrid: Transform = {
  ids: ["DataGrid"],
  label: "Data grid",
  family: "input",
  nature: "pure",
  passes: fromNothing,
  configure(settings, { environment }) {
    const columns = settings
      .children("fields/field")
      .filter((element) => element.text("name"))
      .map((element) => {
        const field = readField(element, 0);
        return { field, emptyString: setsEmptyString(element, field) };
      });
    const lines = settings
      .children("data/line")
      .map((line) => line.children("item").map((item) => item.content));

    function open(): Step {
      const cellReaders = columns.map(({ field, emptyString }) => {
        const parse = textParser(field, environment);
        return (cell: string | undefined): Value => {
          if (emptyString) return "";
          if (cell === undefined) throw new InspectorError(`There is no item for the field "${field.name}".`);
          return parse(cell || null);
        };
      });
      const rowOf = (line: readonly string[], index: number): Row =>
        withContext(`Line ${index + 1} of the grid`, () =>
          cellReaders.map((read, column) => read(line[column])),
        );
      const fields = columns.map(({ field }) => field);
      return {
        fields: withUniqueNames(fields),
        async run({ output }) {
          for (const [index, line] of lines.entries()) {
            output.put(rowOf(line, index));
            if (output.full) await output.flush();
          }
        },
      };
    }
    return { open };
  },
};
