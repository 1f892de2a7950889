import { edited } from "../../support/field-edits";

const set = (...field: object[]) =>
  edited(["a", "b", "n:Integer"], [["x", "y", 1]], { type: "SetValueField", fields: { field } });

test("sets one line after the other", async () => {
  expect((await set({ name: "a", replaceby: "b" }, { name: "b", replaceby: "a" })).rows).toEqual([
    ["y", "y", 1n],
  ]);
});

test("names fields of different types", async () => {
  await expect(set({ name: "a", replaceby: "n" })).rejects.toThrow(/String field "a".*Integer field "n"/);
});
