import { mergeDeclarations } from "../../src/kernel/compiler/declarations";

const merge = (previous, next, ...unreached) =>
  mergeDeclarations(previous, next, new Set(unreached)).split("\n");

test("a name that was not reached keeps its earlier declaration, or has none", () => {
  const next = "declare const a: 1, b: 2, c: 3;";
  expect(merge("declare let b: string;", next, "b", "c")).toEqual([
    "declare const a: 1;",
    "declare let b: string;",
  ]);
});

test("imports are kept name by name", () => {
  const next = 'import d, { a as b, c } from "m"; import type * as T from "t";';
  expect(merge("", next, "c")).toEqual([
    'import d from "m";',
    'import { a as b } from "m";',
    'import type * as T from "t";',
  ]);
});

test("a namespace lasts until its name is declared again", () => {
  const previous = "declare namespace N { const a: 1; }";
  expect(merge(previous, "")).toEqual([previous]);
  expect(merge(previous, "declare const N: 2;")).toEqual(["declare const N: 2;"]);
});
