import { edited, rejected } from "../../support/field-edits";

const rule = [
  { upper_bound: 5, value: "low" },
  { lower_bound: 4, upper_bound: 9, value: "mid" },
];
const Edit = {
  type: "NumberRange",
  inputField: "n",
  outputField: "range",
  fallBackValue: "?",
  rules: { rule },
};

test("lists every range that holds the value, without its upper bound", async () => {
  const { rows } = await edited(["n:Integer"], [[4], [5], [9], [null]], Edit);
  expect(rows.map((row) => row[1])).toEqual(["low,mid", "mid", "?", "?"]);
});

test("rejects text that is no number", async () => {
  expect(await rejected(["n"], [["x"]], Edit)).toEqual([["x", "NumberRange001"]]);
});
