import { arePlain } from "../../../src/transforms/script/plain-scripts";
import { Sandbox } from "../../../src/transforms/script/sandbox";

test.each([
  "var gross = price * 1.081, label = city.toUpperCase() + ': ' + lpad(id, '0', 5);",
  "if (/^a/.test(name)) n++; else switch (name.split('@')[1]) { case 'x': n = Math.round(n); break; }",
])("%s is plain", async (text) => expect(await arePlain([text])).toBe(true));

test.each([
  // What makes code, by any name.
  "eval('1')",
  "Function('1')",
  "\\u0046unction('1')",
  "var Function; Function('1')",
  "var f = globalThis",
  "constructor",
  "__proto__",
  "arguments",
  "LoadScriptFromTab('other')",
  "name.constructor",
  "name.__proto__",
  "name['constructor']",
  "name[key]",
  "name?.constructor",
  "upper.call(1)",
  "var { constructor: f } = name",
  "[f] = name",
  "this",
  "import('fs')",
  "x = 1 <!-- eval('1')",
  // What changes a built-in, or may never end.
  "Math = 1",
  "Math.round = upper",
  "delete Math.round",
  "try {} catch (error) {}",
  "for (;;);",
  "function f() {}",
  "(() => 1)()",
  "x = `${1}`",
  "x = 2n ** 99999999n",
  "x = (",
])("%s is not", async (text) => expect(await arePlain(["var fine = 1;", text])).toBe(false));

test("a plain script's regular expression is stopped at the limit", async () => {
  const sandbox = await Sandbox.create(
    { call: () => null, catchUp() {} },
    { memoryMiB: 32, seconds: 0.05 },
    true,
  );
  expect(() => sandbox.send("run", `/(a+)+b/.test("${"a".repeat(60)}")`)).toThrow(/stopped after 0.05 s/);
});
