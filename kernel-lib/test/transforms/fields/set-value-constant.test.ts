import { edited, rejected } from "../../support/field-edits";

const set = (value: string) => ({
  type: "SetValueConstant",
  fields: { field: { name: "d", value, mask: "dd.MM.yyyy" } },
});

test("reads the value by its mask", async () => {
  expect((await edited(["d:Date"], [[null]], set("02.01.2024"))).rows).toEqual([
    [new Date("2024-01-02T00:00+01:00")],
  ]);
  expect(await rejected(["d:Date"], [[null]], set("soon"))).toEqual([[null, "SVC001"]]);
});
