import { oneForOne } from "../../engine/passage";
import type { Transform } from "../../engine/transform";

export const rowsToResult: Transform = {
  ids: ["RowsToResult"],
  label: "Copy rows to result",
  family: "flow",
  nature: "pure",
  givesResult: "rows",
  passes: oneForOne,
  storesRows: true,
  configure: () => ({
    open: ({ inputFields: fields }) => ({
      fields,
      async run({ input, output, result }) {
        const rows = result.newQueue();
        await input.forEach((row) => {
          output.put(row);
          return rows?.add(row);
        });
        if (rows) result.rows.push({ fields, rows });
      },
    }),
  }),
};
