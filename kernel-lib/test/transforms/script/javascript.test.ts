import { Refusal } from "../../../src/errors";
import { Sandbox } from "../../../src/transforms/script/sandbox";
import { grid, runStream, runStreams, type RunSettings } from "../../support/pipelines";

const Grid = grid(
  ["text", "id:Integer", "day:Date"],
  [
    ["a", 1, "2024/03/30 12:00:00.000"],
    ["b", 2, null],
  ],
);

function script(texts: string | string[], type = "String") {
  const jsScript = [texts]
    .flat()
    .map((text, index) => ({ jsScript_type: index, jsScript_name: `tab ${index}`, jsScript_script: text }));
  return { type: "ScriptValueMod", jsScripts: { jsScript }, fields: { field: { name: "x", type } } };
}

/** A function makes any script run in QuickJS, which must give the same. */
async function results(texts: string | string[], type?: string, settings?: RunSettings) {
  const run = async (tabs: string[]) => {
    const { rows } = await runStream(
      { transforms: { Grid, Script: script(tabs, type) } },
      undefined,
      settings,
    );
    return rows.map((row) => row.at(-1));
  };
  const given = await run([texts].flat());
  expect(await run([texts].flat().map((text) => `${text}\n;(function () {});`))).toEqual(given);
  return given;
}

test.each([
  ["var x = typeof text + (text == 'a') + (text === 'a');", ["objecttruefalse", "objectfalsefalse"]],
  ["var x = lpad(upper(text), '0', 3) + num2str(id / 4, '0.00');", ["00A0.25", "00B0.50"]],
  ["var x = date2str(dateAdd(day, 'd', 1), 'dd.MM. HH:mm');", ["31.03. 12:00", null]],
  ["var x; if (id == 1) x = day.getYear();", ["124", "124"]],
  ["pipeline_Status = id == 1 ? SKIP_PIPELINE : CONTINUE_PIPELINE; var x = id;", ["2"]],
  ["var copy = createRowCopy(4); copy[3] = 'more'; putRow(copy); var x = id;", ["more", "1", "more", "2"]],
  ["var x, y\n[id].forEach(function (n) { x = n; })", ["1", "2"]],
  [
    "var [a] = [id], {length} = text; for (var i = 0, x = ''; i < a; i++) for (var k in {b: 1}) x += k + length;",
    ["b1", "b1b1"],
  ],
  ["var x = this['te' + 'xt']; // text", ["a", "b"]],
  ["var x = upper('a\\0\\ud800=') + upper('=') + upper('!');", Array(2).fill("A\0\ud800==!")],
  ["var org = 'own'; var x = org; // java.io.File", ["own", "own"]],
  [
    "var x = [typeof process, typeof require, typeof fetch, typeof std].join();",
    Array(2).fill("undefined,undefined,undefined,undefined"),
  ],
])("runs %s", async (text, expected) => {
  expect(await results(text)).toEqual(expected);
});

test("ABORT_PIPELINE fails the run, after the rows before it", async () => {
  const Script = script("pipeline_Status = id == 2 ? ABORT_PIPELINE : CONTINUE_PIPELINE; var x = id;");
  const { error, streams } = await runStreams({ transforms: { Grid, Script } }, ["Script"]);
  expect(error?.message).toMatch(/row 2.*ABORT_PIPELINE/);
  expect(streams[0].rows).toHaveLength(1);
});

test.each([
  ["Math.pow(10, id) + Math.cos(0)", "Number", []],
  ["Math.sin(id)", "Number", [/Math.sin may differ/]],
  ["id / 4", "BigNumber", []],
  ["2", "BigNumber", [/have one decimal/]],
])("says where %s as %s may differ from Hop", async (value, type, said) => {
  const { notes } = await runStream({ transforms: { Grid, Script: script(`var x = ${value};`, type) } });
  expect(notes).toEqual(said.map((text) => expect.stringMatching(text)));
});

describe("over many batches", () => {
  const ids = Array.from({ length: 3000 }, (_, id) => id);
  const Ids = grid(
    ["id:Integer"],
    ids.map((id) => [id]),
  );

  test("rows, added rows, rejections and counts keep their order", async () => {
    const Script = script(
      `if (id % 7 == 1) throw new Error('no');
      if (id % 5 == 0) { var copy = createRowCopy(2); putRow(copy); }
      var x = id % 7 == 2 ? 'no number' : id % 11 == 0 ? getProcessCount('e') : -1;`,
      "Integer",
    );
    const errors = [{ source_transform: "Script", target_transform: "Bad" }];
    const run = await runStreams({ transforms: { Ids, Script, Bad: { type: "Dummy" } }, errors }, [
      "Script",
      "Bad",
    ]);
    const bad = ids.filter((id) => id % 7 === 1 || id % 7 === 2);
    const expected = ids.flatMap((id) => [
      ...(id % 5 === 0 && id % 7 !== 1 ? [[BigInt(id), null]] : []),
      ...(bad.includes(id)
        ? []
        : [[BigInt(id), BigInt(id % 11 ? -1 : bad.filter((other) => other < id).length)]]),
    ]);
    expect(run.streams[0].rows).toEqual(expected);
    expect(run.streams[1].rows.map(([id]) => Number(id))).toEqual(bad);
  });

  test.each([
    ["if (id == 1500) null.a; var x = 1;", /row 1501.*TypeError/],
    ["var x = id == 1500 ? 'no number' : 1; upper('a');", /row 1501.*no number/],
    ["try { if (id == 1500) this['file' + 'Exists']('x'); } catch (e) {} var x = 1;", /row 1501.*fileExists/],
    ["function f() { return f() + 1; } var x = id == 1500 ? f() : 1;", /row 1501.*nest too deeply/],
  ])("%s fails after exactly the rows before", async (text, message) => {
    const { error, streams } = await runStreams({ transforms: { Ids, Script: script(text, "Integer") } }, [
      "Script",
    ]);
    expect(error?.message).toMatch(message);
    expect(streams[0].rows).toHaveLength(1500);
  });
});

test("shares one scope between the start, row and end scripts", async () => {
  expect(await results(["x += id;", "var x = 10;"], "Integer")).toEqual([11n, 13n]);
  await expect(results(["x += id;", "var x = 10;", "throw new Error('sum ' + x);"])).rejects.toThrow(
    /end script.*sum 13/,
  );
});

test("names the row and line of a failure, or rejects the row", async () => {
  const Script = script("var x = 1;\nx = day.getTime();");
  await expect(runStream({ transforms: { Grid, Script } })).rejects.toThrow(/row 2.*TypeError.*line 2/);
  const errors = [{ source_transform: "Script", target_transform: "Bad", codes_valuename: "code" }];
  const { rows } = await runStream({ transforms: { Grid, Script, Bad: { type: "Dummy" } }, errors });
  expect(rows).toEqual([["b", 2n, null, "SCR-001"]]);
});

test.each([
  ["var x = new java.util.Date();", /java, which reaches Java classes/],
  ["if (false) appendToFile('out.txt', text);", /appendToFile, which uses files/],
  ["var x = fireToDB('db', 'select 1');", /fireToDB, which uses a database/],
  ["_transform_.getPipeline().stopAll();", /_transform_.getPipeline/],
  ["day.setTime(0);", /day.setTime/],
  ["for each (var x in [1]) {}", /no standard JavaScript/],
])("refuses %s before anything runs", async (text, message) => {
  const run = runStreams({ transforms: { Grid, Script: script(text) } }, ["Script"]);
  await expect(run).rejects.toThrow(message);
  await expect(run).rejects.toBeInstanceOf(Refusal);
});

test("refuses what the text hides, even if the script catches it", async () => {
  await expect(results("try { this['file' + 'Exists']('x'); } catch (e) {} var x = 1;")).rejects.toThrow(
    /fileExists, which uses files/,
  );
});

test("reads a date's text as Hop's engine does, or not at all", async () => {
  const text = "var x = Date.parse(id == 1 ? '2024-03-30 10:00' : '03/30/2024');";
  expect(await results(text, "Number")).toEqual([NaN, Date.parse("2024-03-30T00:00+01:00")]);
  await expect(results("var x = new Date('3 of 4');")).rejects.toThrow(/Use str2date/);
});

test("refuses Date in another time zone than the machine's", async () => {
  await expect(results("var x = new Date(0);", "String", { timeZone: "Asia/Tokyo" })).rejects.toThrow(
    /TZ=Asia\/Tokyo/,
  );
});

test("says when an Integer is rounded, and leaves an unused one exact", async () => {
  const Large = grid(["id:Integer"], [[9007199254740993n]]);
  const used = await runStream({ transforms: { Large, Script: script("var x = id;", "Integer") } });
  expect(used.rows).toEqual([[9007199254740993n, 9007199254740992n]]);
  expect(used.notes.join()).toMatch(/Integer "id".*cannot hold exactly/);
  const unused = await runStream({
    transforms: { Large, Script: script("var valid = 1, x = row[0];", "Integer") },
  });
  expect(unused).toMatchObject({ rows: [[9007199254740993n, 9007199254740993n]], notes: [] });
});

test("stops an endless recursion", async () => {
  await expect(results("function f() { return f() + 1; } f();")).rejects.toThrow(/nest too deeply/);
});

test.each([
  ["try { for (;;); } catch (e) {}", { memoryMiB: 32, seconds: 0.05 }, /endless loop/],
  ["var all = []; for (;;) all.push(new Array(100000).fill(1));", { memoryMiB: 32, seconds: 60 }, /32 MiB/],
])("stops %s at its limit", async (text, limits, message) => {
  const sandbox = await Sandbox.create({ call: () => null, catchUp() {} }, limits);
  expect(() => sandbox.send("run", text)).toThrow(message);
});
