import { edited } from "../../support/field-edits";

const split = (text: string, settings: object, field: object[] = [{ name: "x" }, { name: "y" }]) =>
  edited(["a", "b"], [[text, "z"]], {
    type: "FieldSplitter",
    splitfield: "a",
    delimiter: ",",
    fields: { field },
    ...settings,
  });

test.each([
  ["1", {}, ["1", null, "z"]],
  ['"1,2",3', { enclosure: '"' }, ['"1,2"', "3", "z"]],
  ["1,2", { keep_split_field: true }, ["1,2", "z", "1", "2"]],
])("splits %s with %j", async (text, settings, row) => {
  expect((await split(text, settings)).rows).toEqual([row]);
});

test("finds pieces by id", async () => {
  expect((await split("k=1,n=2", {}, [{ name: "n", id: "n=", idrem: true, type: "Integer" }])).rows).toEqual([
    [2n, "z"],
  ]);
});
