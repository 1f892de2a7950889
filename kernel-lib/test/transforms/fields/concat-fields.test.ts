import { edited } from "../../support/field-edits";

test("joins by the input's masks, and removes the parts", async () => {
  const result = await edited(["a", "n:Number", "rest"], [[null, 1, "r"]], {
    type: "ConcatFields",
    separator: ";",
    enclosure: "'",
    force_enclosure: true,
    fields: {
      field: [
        { name: "n", format: "0.00" },
        { name: "a", nullif: "-" },
      ],
    },
    ConcatFields: { targetFieldName: "all", removeSelectedFields: true },
  });
  expect(result).toMatchObject({ names: ["rest", "all"], rows: [["r", "'1.0';'-'"]] });
});
