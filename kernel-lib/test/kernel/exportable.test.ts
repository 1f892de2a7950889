import { blankExports, eraseTypes } from "../../src/kernel/compiler/exportable";

test("blanking exports moves no code and spares strings and namespaces", () => {
  expect(blankExports('export const a = "export "; namespace N { export let b }')).toBe(
    '       const a = "export "; namespace N { export let b }',
  );
});

test("erasing annotates each faulted declaration once", () => {
  const code = "const { a, b } = make(), c = 1; function f(n) { return n }";
  const diagnostics = ["a,", "b }", "f("].map((text) => ({ start: { offset: code.indexOf(text) } }));
  expect(eraseTypes(code, diagnostics)).toBe(
    "const { a, b }: any = make(), c = 1; function f(n): any { return n }",
  );
});
