import { runStream } from "../../support/pipelines";

const field = (field_name: string, field_type: number) => ({
  field_name,
  field_type,
  field_length: -1,
  field_precision: -1,
});
const definition = JSON.stringify({
  folder_name: "${PROJECT_HOME}",
  base_filename: "s.csv",
  dataset_fields: [field("s", 2), field("i", 5), field("d", 3)],
});

function read(csv: string) {
  const files = { "metadata/dataset/S.json": definition, "s.csv": csv };
  return runStream({ transforms: { Read: { type: "DataSetInput", dataSetName: "S" } } }, "Read", { files });
}

test("reads by the masks of data sets", async () => {
  const { rows } = await read('s,i,d\r\n"a,\nb",9007199254740993,20240331-120000.500\r\nc\r\n');
  expect(rows).toEqual([
    ["a,\nb", 9007199254740993n, new Date("2024-03-31T10:00:00.500Z")],
    ["c", null, null],
  ]);
});

test("names the place of a fault", async () => {
  await expect(read("s,i\na,x\n")).rejects.toThrow(/s.csv, row 1: Field "i"/);
  await expect(read('s,i\n"a,1\n')).rejects.toThrow(/s.csv: Quote Not Closed/);
});
