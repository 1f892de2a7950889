// A file this large is cut into records by a second thread, which only the compiled package has.
import { join } from "node:path";
import { script } from "../../support/built";
import { folderWith, pipelineXml } from "../../support/pipelines";

const COUNT = 120_000;
const noteOf = (id: number) => (id % 1000 === 7 ? `Zürich "${id}"\nand more` : `${id}`.padEnd(300, "."));
const line = (id: number) =>
  `${id},"${noteOf(id).replaceAll('"', '""')}",${id}.50,${id === COUNT - 5 ? "soon" : "2024-02-29"}\n`;

test.each([false, true])(
  "a large file gives every row, and the line of a bad one (lazy: %s)",
  async (lazy) => {
    const field = [
      { name: "id", type: "Integer", format: "#" },
      { name: "note", type: "String" },
      { name: "amount", type: "BigNumber", format: "#.00", length: 12 },
      { name: "day", type: "Date", format: "yyyy-MM-dd" },
    ];
    const Source = {
      type: "CSVInput",
      filename: "${Internal.Pipeline.Filename.Directory}/big.csv",
      fields: { field },
    };
    const dialect = {
      separator: ",",
      enclosure: '"',
      header: true,
      buffer_size: 50000,
      lazy_conversion: lazy,
    };
    const folder = folderWith({
      "big.csv": `id,note,amount,day\n${Array.from({ length: COUNT }, (_, id) => line(id)).join("")}`,
      "big.hpl": pipelineXml({ transforms: { Source: { ...Source, ...dialect } } }),
    });
    const { count, wrong, said } = await script(`
    const noteOf = ${noteOf};
    const result = await record(${JSON.stringify(join(folder, "big.hpl"))}, "Source").catch((error) => error.result);
    let [count, wrong] = [0, 0];
    for await (const { id, note, amount } of result.layers[0].rows())
      wrong += Number(id != count || note !== noteOf(count) || String(amount) !== count++ + ".50");
    return { count, wrong, said: [result.status.error, ...result.layers[0].info.notes].join() };`);
    expect({ count, wrong }).toEqual({ count: lazy ? COUNT : COUNT - 5, wrong: 0 });
    // The header, and 120 values of two lines, come before it.
    expect(said).toContain(`big.csv, line ${COUNT - 5 + 122}: Field "day"`);
  },
);
