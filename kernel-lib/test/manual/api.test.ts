/** Holds docs/api.md to the built package's declarations, which lack what is internal. */
import { join } from "node:path";
import ts from "typescript";
import { read, ROOT, tablesOf, wordsInCode } from "./pages";

/** Their members are Hop's notions or arithmetic, and neither options nor results. */
const VALUE_TYPES = ["BigDecimal", "Field", "Geometry", "Timestamp"];

const page = read("docs/api.md");
const sections = page.split(/^#+ /m).map(wordsInCode);

const index = join(ROOT, "dist/index.d.ts");
const program = ts.createProgram([index], { module: ts.ModuleKind.Node20, strict: true, types: [] });
const checker = program.getTypeChecker();
const exported = new Map(
  checker
    .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(index)!)!)
    .map((symbol) => [
      symbol.name,
      symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol,
    ]),
);
const types = [...exported].filter(
  ([, { flags }]) => flags & (ts.SymbolFlags.Class | ts.SymbolFlags.Interface),
);

function membersOf(type: ts.Type): ts.Symbol[] {
  if (type.isUnion()) return type.types.flatMap(membersOf);
  const isOurs = (member: ts.Symbol) => member.declarations?.[0].getSourceFile().fileName.includes("/dist/");
  return type.getProperties().filter((member) => isOurs(member) && !/^(#|__)/.test(member.name));
}

/** Without those that it inherits from another exported type. */
function ownMembersOf(symbol: ts.Symbol) {
  const others = types.flatMap(([, other]) => (other === symbol ? [] : other.declarations!));
  return membersOf(checker.getDeclaredTypeOfSymbol(symbol))
    .filter(({ declarations }) => !others.includes(declarations![0].parent as ts.Declaration))
    .map(({ name }) => name);
}

const functions = [...exported].flatMap(([name, symbol]) =>
  symbol.flags & (ts.SymbolFlags.Variable | ts.SymbolFlags.Function)
    ? [[name, checker.getTypeOfSymbol(symbol).getCallSignatures()[0]] as const]
    : [],
);

test("every export is named", () => {
  expect(exported.size).toBeGreaterThan(40);
  expect([...exported.keys()].filter((name) => !sections.flat().includes(name))).toEqual([]);
});

test.each(types.filter(([name]) => !VALUE_TYPES.includes(name)))(
  "the members of %s stand in a section that names it",
  (name, symbol) => {
    const words = sections.filter((section) => section.includes(name)).flat();
    expect(ownMembersOf(symbol).filter((member) => !words.includes(member))).toEqual([]);
  },
);

test.each(functions)(
  "the options and the result of %s are named, even if no exported type has them",
  (_, call) => {
    const parts = [
      ...call.parameters.map((each) => checker.getTypeOfSymbol(each)),
      checker.getAwaitedType(call.getReturnType())!,
    ];
    const names = parts.flatMap(membersOf).map(({ name }) => name);
    expect(names).not.toEqual([]);
    expect(names.filter((name) => !sections.flat().includes(name))).toEqual([]);
  },
);

describe.each(
  tablesOf(page)
    .filter(([[first]]) => exported.has(first.replaceAll("`", "")))
    .map(([header, ...rows]) => ({ name: header[0].replaceAll("`", ""), header, rows })),
)("the table of $name", ({ name, header, rows }) => {
  test("has only real members", () => {
    const members = ownMembersOf(exported.get(name)!);
    const listed = rows.flatMap(([cell]) => wordsInCode(cell.replace(/\(.*?\)/g, "")));
    expect(listed.filter((member) => !members.includes(member))).toEqual([]);
  });

  if (name.endsWith("Options"))
    test("gives every default", () => {
      expect(rows.filter((row) => !row[header.indexOf("Default")])).toEqual([]);
    });
});
