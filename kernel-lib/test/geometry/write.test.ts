import { Geometry } from "../../src/geometry/geometry";
import { geometryText, toHopText, toWkb } from "../../src/geometry/write";
import { shapeOf } from "./shapes";

const hexOf = (bytes: Uint8Array) => Buffer.from(bytes).toString("hex");

test("ISO WKB counts dimensions in thousands, and EWKB flags them", () => {
  const shape = shapeOf("SRID=2056;LINESTRING ZM EMPTY");
  expect(hexOf(toWkb(shape))).toBe("01ba0b000000000000");
  expect(hexOf(toWkb(shape, { withSrid: true, bigEndian: true }))).toBe("00e00000020000080800000000");
});

// The linear texts are what the WKTWriter of JTS 1.20 prints.
test.each([
  ["SRID=2056;point(1.0 2)", "SRID=2056;POINT (1 2)"],
  ["POINT(1 2 3)", "POINT Z(1 2 3)"],
  ["POINT M (1 2 3)", "POINT M(1 2 3)"],
  ["POINT Z EMPTY", "POINT EMPTY"],
  ["POINT Z (1 2 NaN)", "POINT (1 2)"],
  ["LINESTRING Z(0 0 NaN,1 1 1)", "LINESTRING Z(0 0 NaN, 1 1 1)"],
  ["MULTIPOINT(EMPTY,3 4)", "MULTIPOINT (EMPTY, (3 4))"],
  ["GEOMETRYCOLLECTION(POINT Z(1 2 3),POINT EMPTY)", "GEOMETRYCOLLECTION Z(POINT Z(1 2 3), POINT ZEMPTY)"],
  ["POINT(0.30000000000000004 1e-7)", "POINT (0.3 0.0000001)"],
  ["POINT(1e21 -0.0)", "POINT (1000000000000000000000 -0)"],
  ["POINT(1.2345678901234567e-10 2600000.123456789)", "POINT (0.0000000001234568 2600000.123456789)"],
  ["POINT(1e-20 -1e-30)", "POINT (0 -0)"],
  [
    "CIRCULARSTRING(-0 0 1,0.30000000000000004 1e-7 1,2 0 1)",
    "CIRCULARSTRING Z (0 0 1, 0.30000000000000004 0.0000001 1, 2 0 1)",
  ],
  ["GEOMETRYCOLLECTION M(MULTICURVE((0 0 1,1 1 2)))", "GEOMETRYCOLLECTION (MULTICURVE M ((0 0 1, 1 1 2)))"],
])("Hop spells %s as %s", (text, expected) => {
  expect(toHopText(shapeOf(text))).toBe(expected);
});

describe("geometryText", () => {
  test("keeps the spelling of text, whatever its length", () => {
    const long = `LINESTRING(${"1.50 2.50,".repeat(2000)}0 0)`;
    for (const text of ["CIRCULARSTRING(0 0,1 1,2 0)", "srid=2056;point(1.0 2)", long]) {
      expect(geometryText(new Geometry(text))).toBe(text);
    }
  });

  test("prefixes the SRID that is given beside it", () => {
    expect(geometryText(new Geometry("point(1.0 2)", 2056))).toBe("SRID=2056;point(1.0 2)");
    expect(geometryText(new Geometry("SRID=4326; point(1.0 2)", 2056))).toBe("SRID=2056;point(1.0 2)");
  });

  test("turns bytes and hex into EWKT", () => {
    const bytes = toWkb(shapeOf("SRID=2056;POINT(1 2)"), { withSrid: true });
    expect([geometryText(bytes), geometryText(hexOf(bytes))]).toEqual(Array(2).fill("SRID=2056;POINT (1 2)"));
  });

  test("loses nothing of a malformed value", () => {
    expect(geometryText(new Geometry("POINT(1", 2056))).toBe("POINT(1");
    expect(geometryText("0101ff")).toBe("0101ff");
    expect(geometryText(new Uint8Array([1, 1, 255]))).toBe("0101FF");
  });
});
