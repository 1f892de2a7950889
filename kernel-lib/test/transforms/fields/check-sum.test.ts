import { edited } from "../../support/field-edits";

test.each([
  [{ checksumtype: "CRC32" }, 0x352441c2n],
  [{ checksumtype: "ADLER32" }, 0x024d0127n],
  [{ checksumtype: "MD5", resultType: "hexadecimal" }, "900150983cd24fb0d6963f7d28e17f72"],
])("sums abc, and nothing of nulls, with %j", async (settings, sum) => {
  const fields = { field: [{ name: "x" }, { name: "y" }] };
  const { rows } = await edited(
    ["x", "y"],
    [
      ["a", "c"],
      [null, null],
    ],
    { type: "CheckSum", resultfieldName: "sum", separator: "b", fields, ...settings },
  );
  expect(rows.map((row) => row[2])).toEqual([sum, null]);
});
