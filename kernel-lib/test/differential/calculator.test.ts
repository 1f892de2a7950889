import fc from "fast-check";
import { grid } from "../support/pipelines";
import { gridOf, maskFor, oneOf, SAMPLE_TYPES, type SampleType, sometimes } from "./support/arbitraries";
import { type Case, compareWithHop, generated, PROJECT_FOLDER } from "./support/differential";
import { AWKWARD_TEXTS, type Settings, through } from "./support/cases";

const words = (text: string) => text.trim().split(/\s+/);
const draw = <T>(item: fc.Arbitrary<T>, numRuns: number) =>
  fc.sample(fc.noBias(item), { numRuns, seed: Number(process.env.DIFFERENTIAL_SEED ?? 1) });

function calculate(source: Settings, codes: string[], settings: object = {}): Case {
  const calculation = codes.map((calc_type) => ({
    field_name: calc_type,
    calc_type,
    field_a: "a",
    field_b: "b",
    field_c: "c",
    value_length: -1,
    value_precision: -1,
    ...settings,
  }));
  return through(source, { type: "Calculator", calculation });
}
const table = (types: string, rows: (string | number | null)[][]) =>
  grid(
    words(types).map((type, index) => `${"abc"[index]}:${type}`),
    rows,
  );
const ofTexts = (texts: (string | null)[], codes: string, settings?: object) =>
  calculate(
    table(
      "String String String",
      texts.map((text, index) => [text, texts.at(index - 1)!, null]),
    ),
    words(codes),
    settings,
  );

const ARITHMETIC = words(`ADD ADD3 SUBTRACT MULTIPLY DIVIDE SQUARE PERCENT_1 PERCENT_2 PERCENT_3 COMBINATION_1
  COMBINATION_2 ROUND_1 ROUND_STD_1 CEIL FLOOR ABS NVL COPY_FIELD`);
const PARTS =
  words(`YEAR_OF_DATE QUARTER_OF_DATE MONTH_OF_DATE WEEK_OF_YEAR WEEK_OF_YEAR_ISO8601 YEAR_OF_DATE_ISO8601 DAY_OF_YEAR
  DAY_OF_MONTH DAY_OF_WEEK HOUR_OF_DAY MINUTE_OF_HOUR SECOND_OF_MINUTE FIRST_DAY_OF_MONTH LAST_DAY_OF_MONTH REMOVE_TIME_FROM_DATE`);
const DIFFERENCES = words(
  "DATE_DIFF DATE_DIFF_HR DATE_DIFF_MN DATE_DIFF_SEC DATE_DIFF_MSEC DATE_WORKING_DIFF",
);
const ADDITIONS = words("ADD_MONTHS ADD_DAYS ADD_HOURS ADD_MINUTES ADD_SECONDS");
const TEXT_CODES = `INIT_CAP UPPER_CASE LOWER_CASE REMOVE_CR REMOVE_LF REMOVE_CRLF REMOVE_TAB GET_ONLY_DIGITS REMOVE_DIGITS
  STRING_LEN MASK_XML UNESCAPE_XML USE_CDATA ESCAPE_HTML UNESCAPE_HTML ESCAPE_SQL URL_ENCODE URL_DECODE BYTE_TO_HEX_ENCODE
  CHAR_TO_HEX_ENCODE BASE64_ENCODE BASE64_ENCODE_PADDED`;
const DISTANCES = "LEVENSHTEIN_DISTANCE DAMERAU_LEVENSHTEIN NEEDLEMAN_WUNSH JARO JARO_WINKLER";
const FILE_CODES =
  "CRC32 ADLER32 MD5 SHA1 SHA256 SHA384 SHA512 LOAD_FILE_CONTENT_BINARY GET_FILE_ENCODING CHECK_XML_FILE_WELL_FORMED";

const whole = fc
  .oneof(fc.integer({ min: -999, max: 999 }), fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), fc.constant(0))
  .map(String);
const decimal = fc
  .tuple(fc.integer({ min: -9999, max: 9999 }), oneOf("", ".5", ".50", ".125", ".05", "00", ".333333"))
  .map((parts) => parts.join(""));
const numbers = { Integer: whole, Number: decimal, BigNumber: decimal };

const date = fc
  .tuple(
    oneOf(1999, 2020, 2021, 2024, 2026),
    oneOf("01/01", "01/03", "01/31", "02/28", "03/30", "03/31", "10/26", "10/27", "12/29", "12/31"),
    oneOf("00:00:00.000", "01:59:59.999", "03:30:01.500", "23:15:00.000"),
  )
  .map(([year, day, time]) => `${year}/${day} ${time}`);
const nearClockChanges = [
  "2024/03/30 02:30:00.000",
  "2024/04/01 02:30:00.000",
  "2024/10/26 02:30:00.000",
  "2024/10/28 02:30:00.000",
];

const syllables = oneOf(
  ..."abcdefghijklmnopqrstuvwxyzaeiou",
  ...words("ch sch th gh gn kn ph wh wr cc ll tio sia dge mb cz"),
);
const name = fc.array(syllables, { minLength: 1, maxLength: 6 }).map((all) => all.join(""));
const NAMES =
  words(`Smith Schmidt Thompson Xavier Knight Wright Caesar Michael Chemistry Bacchus Czerny Edge Ghislane Laugh Tough
  Jose Cabrillo Island Sugar School Filipowicz Breaux Zhao Thumb Wagner Ashcraft Tymczak Pfister O'Brien McHugh`);
const DOCUMENTS = [
  "<a/>",
  "<a><b></a>",
  "x",
  "<a>&x;</a>",
  "<a/><b/>",
  "<p:a b='1'/>",
  "<a b='1' b='2'/>",
  '<?xml version="1.0"?><é/>',
  "<!DOCTYPE a><a/>",
  null,
];

const anyTypes = fc
  .tuple(
    oneOf(...SAMPLE_TYPES),
    oneOf(...SAMPLE_TYPES),
    oneOf("None", "String", "String", "Integer", "Number", "BigNumber"),
  )
  .chain(([a, b, value_type]) =>
    fc.tuple(
      gridOf({ a, b, c: b }, 3),
      oneOf(...ARITHMETIC, "REMAINDER", "SQUARE_ROOT", "STRING_LEN", "UPPER_CASE", "BASE64_ENCODE"),
      fc.record({
        value_type: oneOf(value_type),
        conversion_mask: sometimes(maskFor(a as SampleType)),
        value_length: oneOf(-1, 6),
      }),
    ),
  )
  .map(([source, code, settings]) => calculate(source, [code], settings));

const files = {
  "a.txt": "plain",
  "b.xml": "<é/>",
  "c.txt": Uint8Array.of(0xff, 0xfe, 65, 0),
  "d.txt": Uint8Array.of(0xe9, 32),
  "e.txt": "",
};
const fileCase = (failIfNoFile: boolean): Case => {
  const { transforms } = ofTexts(
    [...[...Object.keys(files), "absent"].map((file) => `${PROJECT_FOLDER}/${file}`), null],
    FILE_CODES,
  );
  return {
    transforms: { ...transforms, Edit: { ...transforms.Edit, failIfNoFile } },
    files,
    fails: failIfNoFile,
  };
};

compareWithHop({
  ...Object.fromEntries(
    Object.entries(numbers).flatMap(([type, number]) => {
      const rows = (...cells: fc.Arbitrary<string | number | null>[]) => draw(fc.tuple(...cells), 150);
      const cell = fc.option(number, { freq: 12 });
      const divisor = cell.filter((text) => text !== "0");
      const mode = fc.integer({ min: -1, max: 6 });
      const same = table(`${type} ${type} ${type}`, rows(cell, divisor, cell));
      const roundable = table(`${type} Integer Integer`, rows(cell, fc.integer({ min: -1, max: 3 }), mode));
      const positive = table(
        `${type} ${type} ${type}`,
        rows(...[number, divisor, number].map((each) => each.map((text) => text?.replace("-", "") ?? null))),
      );
      return [
        ...[...ARITHMETIC, "REMAINDER"].map((code) => [
          `${type} ${code} with a B of zero`,
          {
            ...calculate(
              table(`${type} ${type} ${type}`, [
                [7, 0, 1],
                [0, 0, 0],
              ]),
              [code],
            ),
            fails: "maybe",
          },
        ]),
        [`${type} arithmetic`, calculate(same, ARITHMETIC, { value_type: type })],
        [
          `${type} roots and remainders`,
          calculate(positive, ["SQUARE_ROOT", "REMAINDER"], { value_type: type }),
        ],
        [
          `${type} rounding`,
          calculate(roundable, words("ROUND_2 ROUND_STD_2 ROUND_CUSTOM_1 ROUND_CUSTOM_2"), {
            value_type: type,
          }),
        ],
      ];
    }),
  ),
  "division by zero": {
    ...calculate(table("Integer Integer Integer", [[1, 0, 0]]), ["DIVIDE"]),
    fails: true,
  },
  "joined and repeated text": calculate(
    table("String Integer Number", [
      ["ab", 3, 1.5],
      ["x", 0, null],
      ["y", -1, 2],
    ]),
    words("ADD ADD3 MULTIPLY"),
    { value_type: "String" },
  ),
  "parts and differences of dates": calculate(
    table("Date Date Date", draw(fc.tuple(fc.option(date), date, date), 200)),
    [...PARTS, ...DIFFERENCES, "SUBTRACT"],
  ),
  "parts of timestamps": calculate(
    table("Timestamp Timestamp Date", [
      ["2024/03/31 12:00:00.123456789", "2024/01/02 00:00:00.000000000", null],
    ]),
    [...PARTS.slice(0, -1), ...DIFFERENCES],
  ),
  "a timestamp without its time": {
    ...calculate(table("Timestamp Date Date", [["2024/03/31 12:00:00.123456789", null, null]]), [
      "REMOVE_TIME_FROM_DATE",
    ]),
    fails: true,
  },
  "additions to dates": calculate(
    table(
      "Date Integer Date",
      draw(fc.tuple(fc.oneof(date, oneOf(...nearClockChanges)), oneOf(0, 1, -1, 2, 7, -13, 25), date), 300),
    ),
    ADDITIONS,
  ),
  "addition to null": {
    ...calculate(table("Date Integer Date", [[null, 1, null]]), ["ADD_DAYS"]),
    fails: true,
  },
  "time added to a date": calculate(
    table("Date String String", [
      [nearClockChanges[0], "23:45:01", null],
      [nearClockChanges[2], "7.05", "H.mm"],
      [nearClockChanges[1], null, null],
      [null, "1", null],
    ]),
    ["ADD_TIME_TO_DATE"],
  ),
  texts: ofTexts([...AWKWARD_TEXTS, "", null], `${TEXT_CODES} ${DISTANCES} REFINED_SOUNDEX`),
  "every HTML entity": ofTexts(
    [Array.from({ length: 0x2700 }, (_, code) => String.fromCharCode(code + 0xa0)).join("")],
    "ESCAPE_HTML",
  ),
  variables: {
    ...ofTexts(["${GREETING} ${NONE}"], "SUBSTITUTE_VARIABLE"),
    parameters: { GREETING: "hello" },
  },
  hexadecimal: ofTexts(["41", "a42", "00e920AC", "", null], "HEX_TO_BYTE_DECODE HEX_TO_CHAR_DECODE"),
  "bad hexadecimal": { ...ofTexts(["4x"], "HEX_TO_BYTE_DECODE"), fails: true },
  Base64: ofTexts(["w6k=", "w6k", "YQ==", "/w", null], "BASE64_DECODE"),
  "Base64 into bytes": ofTexts(["/w8="], "BASE64_DECODE", { value_type: "Binary" }),
  "bad Base64": { ...ofTexts(["YQ="], "BASE64_DECODE"), fails: true },
  distances: ofTexts(draw(fc.string({ unit: oneOf(..."abcA"), maxLength: 12, size: "max" }), 300), DISTANCES),
  sounds: ofTexts([...NAMES, ...draw(name, 1500), "", " ", "12", null], "SOUNDEX REFINED_SOUNDEX METAPHONE"),
  "double metaphone": ofTexts(
    [...NAMES, ...draw(name, 1500), "van der Berg", "San Jacinto", "Façade", "Niño", "", " ", "12", null],
    "DOUBLE_METAPHONE",
  ),
  "Soundex of an umlaut": { ...ofTexts(["Müller"], "SOUNDEX"), fails: true },
  "well-formed XML": ofTexts(DOCUMENTS, "CHECK_XML_WELL_FORMED"),
  files: fileCase(false),
  "a missing file": fileCase(true),
  "temporary fields and constants": through(table("Integer", [[2], [null]]), {
    type: "Calculator",
    calculation: [
      {
        field_name: "k",
        calc_type: "CONSTANT",
        field_a: "1,5",
        value_type: "Number",
        decimal_symbol: ",",
        grouping_symbol: ".",
        remove: true,
      },
      {
        field_name: "a",
        calc_type: "MULTIPLY",
        field_a: "k",
        field_b: "a",
        value_type: "String",
        conversion_mask: "0.00",
      },
      { field_name: "k", calc_type: "ADD", field_a: "a" },
    ],
  }),
  ...generated("any types", 60, anyTypes),
});
