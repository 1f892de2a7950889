import { FUNCTIONS } from "../../src/transforms/formula/parse";
import { VALUE_TYPE_IDS } from "../../src/values/field";
import { grid } from "../support/pipelines";
import { through } from "./support/cases";
import { type Case, compareWithHop, OLD_FORM } from "./support/differential";

const line = (field_name: string, formula: string, type = "String", more = {}) => ({
  field_name,
  formula,
  value_type: VALUE_TYPE_IDS[type],
  value_length: -1,
  value_precision: -1,
  ...more,
});
const formulas = (...formula: object[]) => ({ type: "Formula", formulas: { formula } });

const Mixed = grid(
  [
    "s",
    "t",
    "n:Number",
    "i:Integer",
    "b:Boolean",
    { name: "d", type: "Date", format: "yyyy-MM-dd HH:mm:ss" },
  ],
  [
    ["abcabc", "b", "2.675", 2, "Y", "2024-01-31 18:00:00"],
    [" ß o'neil  éA1b ", "12", "-1234.5678", 1, "N", "2023-12-31 23:59:59"],
    [null, null, null, null, null, null],
    ["12.50", "true", "0.1", 0, "Y", "1999-02-28 00:00:00"],
    ["ABCABC", "abcabc", "7", 13, "N", "2024-10-27 02:30:00"],
  ],
);

/** Each result as text, with its kind or the number of its error, and as an exact number. */
function showing(expressions: string[]): Case {
  const lines = expressions.flatMap((x, at) => [
    line(`shown${at}`, `IF(ISERROR(${x}),"#"&ERROR.TYPE(${x}),IF(ISTEXT(${x}),"'","")&(${x}))`),
    line(`exact${at}`, `IF(ISNUMBER(${x}),${x},NA())`, "Number"),
  ]);
  return through(Mixed, formulas(...lines));
}

const calls = (names: string, ...lists: string[]) =>
  names.split(" ").flatMap((name) => lists.map((list) => `${name}(${list})`));
const ANY = ["[s]", "[t]", "[n]", "[b]", "1/[i]"];

// prettier-ignore
const EXPRESSIONS = {
  operators: ["+", "-", "*", "/", "&", "=", "<>", "<", "<=", ">", ">="].flatMap((op) => [`[n]${op}[i]`, `[t]${op}[s]`, `[b]${op}[t]`]),
  syntax: ["-2^2", "2^3^2", "[n]^[i]", "[n]^0.5", "-[t]", "+[t]", "[n]%", "1.1*1.1", "1/3*3", "0.1+0.2=0.3", "1E20", "1E15", "1/3E9", '"a""b [s]"', "#N/A", "sum (1, .5)", "IF([b],,2)", "[d]", "[S]"],
  logic: [
    ...calls("TRUE FALSE NA PI", ""), ...calls("AND OR", "[b],[t]", '[i],"x"', "[n]>1,[b]"),
    ...calls("NOT ISBLANK ISERR ISERROR ISNA ISLOGICAL ISNUMBER ISTEXT ISNONTEXT T", ...ANY),
    ...calls("IF", "[t],1,2", "[b],[s]"), ...calls("IFERROR IFNA", "1/[i],[s]", "[s],1", "NA(),[s]"),
    "CHOOSE([i],[s],[n])", 'IFS([i]>1,"many",[i]=1,[s])', 'SWITCH([i],1,"one",2,[s],"other")', 'SWITCH([s],"abcabc",1)', "ERROR.TYPE([t]+1)",
  ],
  numbers: [
    ...calls("ABS ACOS ASIN ATAN EVEN ODD SIGN SQRT SIN COS TAN LN LOG LOG10 EXP SINH COSH TANH FACT DEGREES RADIANS INT TRUNC ISEVEN ISODD", "[n]", "[t]"),
    ...calls("ATAN2 POWER LOG ROUND ROUNDUP ROUNDDOWN TRUNC CEILING FLOOR MOD QUOTIENT", "[n],[i]", "[n],-2"),
    ...calls("PMT PV FV", "[i]/100,12,[n]", "0.05,[i],100,[n],1"),
    ...calls("SUM SUMSQ PRODUCT MIN MAX AVERAGE MEDIAN COUNT COUNTA", "[n],[i],[t],[b]", '[n],"3",TRUE', "[s]"),
  ],
  texts: [
    ...calls("LEN LOWER UPPER PROPER TRIM CLEAN CODE VALUE LEFT RIGHT", "[s]", "[n]"),
    ...calls("CONCATENATE CONCAT EXACT FIND SEARCH", "[t],[s]"), ...calls("LEFT RIGHT REPT", "[s],[i]"), ...calls("FIND SEARCH", '"B",[s],[i]'),
    'TEXTJOIN("-",TRUE,[s],[n],[b])', "MID([s],[i],3)", "REPLACE([s],[i],2,[t])", 'SUBSTITUTE([s],[t],"$&")', 'SUBSTITUTE([s],"b","x",[i])', "CHAR(64+[i])", 'VALUE("$1,000.50")', 'VALUE("5%")',
    ...calls("TEXT", '[n],"0.00"', '[n],"#,##0"', '[n],"0.0%"', '[i],"000"', '[d],"yyyy-mm-dd hh:mm:ss"', '[d],"ddd d mmmm yy"', '[d],"YYYYMMDD"'),
  ],
  dates: [
    ...calls("YEAR MONTH DAY HOUR MINUTE SECOND WEEKDAY WEEKNUM", "[d]"), ...calls("WEEKDAY WEEKNUM", "[d],2", "[d],21"),
    ...calls("EDATE EOMONTH", "[d],[i]"), "DATE(2024,[i],[n])", "DATE([i],[i],[i])", "TIME([i],[n],30)", "DAYS([d],DATE(2020,1,1))", 'DATEVALUE("2024-02-29")', 'DATEVALUE("2/30/2024")', "YEAR([t])",
  ],
};

test("every function that does not vary is compared", () => {
  const text = Object.values(EXPRESSIONS).flat().join(" ");
  const unused = Object.keys(FUNCTIONS).filter((name) => !text.split(/[^\w.]/).includes(name));
  expect(unused.sort()).toEqual(["NOW", "RAND", "RANDBETWEEN", "TODAY"]);
});

const edit = (...lines: object[]) => through(Mixed, formulas(...lines));
const failing = (text: string, type?: string): Case => ({ ...edit(line("x", text, type)), fails: true });

compareWithHop({
  ...Object.fromEntries(Object.entries(EXPRESSIONS).map(([name, list]) => [name, showing(list)])),
  "value types": {
    ...edit(
      ...["Integer", "Number", "BigNumber", "String", "Boolean"].map((type) => line(type, "[n]*1.5", type)),
      ...["Integer", "Number", "BigNumber", "Boolean"].map((type) => line(`text ${type}`, '[i]&""', type)),
      ...["Date", "Timestamp"].map((type) => line(type, "[d]+1.5", type)),
      line("early", "[n]", "Date"),
      line("skipped hour", "DATE(2024,3,31)+0.1", "Date"),
      line("date text", '"2024/01/02 03:04:05.000"', "Date"),
      line("flag", "[i]>1", "Boolean"),
      line("sized", "[n]", "Number", { value_length: 8, value_precision: 2 }),
      line("text first", "IF([b],[s],[n])"),
      line("blank", "[s]"),
    ),
    ...OLD_FORM,
  },
  "other input types": through(
    grid(
      [
        "big:BigNumber",
        { name: "at", type: "Timestamp", format: "yyyy-MM-dd HH:mm:ss.SSS" },
        { name: "old", type: "Date", format: "yyyy-MM-dd" },
      ],
      [
        ["12345678901234567890.5", "2024-05-06 07:08:09.123", "1899-12-01"],
        ["0.1", "1900-02-28 12:00:00.000", "1900-03-01"],
      ],
    ),
    formulas(line("a", "[big]", "Number"), line("b", "[at]", "Timestamp"), line("c", "[old]", "Number")),
  ),
  "replaced, earlier and later fields": {
    ...edit(
      line("ahead", '"x"&[twice]'),
      line("upper", "UPPER([s])", "String", { replace_field: "s", value_length: 20 }),
      line("twice", "[upper]&[s]"),
      line("more", "[i]+0.5", "Integer", { replace_field: "i" }),
      line("", "[twice]&[more]", "String", { replace_field: "twice" }),
      line("n", "[n]+1", "Number"),
    ),
    ...OLD_FORM,
  },
  "null as #N/A": { ...edit(line("x", 'IF(ISNA([s]),"none",[s])', "String", { set_na: true })), ...OLD_FORM },
  "chance and the clock": {
    ...edit(
      line("a", "AND(RAND()<1,RANDBETWEEN(3,3)=3,NOW()-TODAY()<1)", "Boolean"),
      line("year", "YEAR(TODAY())", "Integer"),
    ),
  },
  "no rows": through(grid(["s"], []), formulas(line("x", "[s]"))),
  "a leading equals sign": failing("=1"),
  semicolons: failing("IF(TRUE;1;2)"),
  "an unknown field": failing("[nope]"),
  "a name without brackets": failing("total+1"),
  "text that is no Integer": failing("[s]", "Integer"),
  "a boolean in an Integer field": failing("[i]>1", "Integer"),
  "a bare field in IFS": failing('IFS([b],"x")'),
  "a Timestamp before 1900": failing("-1", "Timestamp"),
  "a Number in a replaced Integer": {
    ...edit(line("x", "[i]+1", "Number", { replace_field: "i" })),
    fails: true,
  },
});
