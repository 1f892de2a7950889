import { edited, rejected } from "../../support/field-edits";

const field = [
  { name: "unit", type: "String" },
  { name: "size", type: "Integer", ifnull: "0" },
];
const Edit = {
  type: "RegexEval",
  script: "([a-z]+) (.+)",
  matcher: "a",
  resultfieldname: "ok",
  allowcapturegroups: true,
  fields: { field },
};

test("captures typed groups of a whole match", async () => {
  const { rows } = await edited(["a"], [["m 12"], ["M 12"], [null]], Edit);
  expect(rows).toEqual([
    ["m 12", true, "m", 12n],
    ["M 12", false, null, 0n],
    [null, false, null, null],
  ]);
});

test("rejects a group that does not convert", async () => {
  expect(await rejected(["a"], [["m x"]], Edit)).toEqual([["m x", "REGEX001"]]);
});

test("refuses canonical equivalence", async () => {
  await expect(edited(["a"], [], { ...Edit, canoneq: true })).rejects.toThrow(/not supported/);
});
