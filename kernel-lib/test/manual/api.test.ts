/** Holds docs/api.md to the built package's declarations, which lack what is internal. */
import { join } from "node:path";
import ts from "typescript";
import { read, ROOT, tablesOf, wordsInCode } from "./pages";

/** Their members are Hop's notions or arithmetic, and neither options nor results. */
const VALUE_TYPES = ["BigDecimal", "Field", "Geometry", "Timestamp"];

const page = read("docs/api.md");
const sections = page.split(/^#+ /m).map(wordsInCode);
const unnamed = (names: string[]) => names.filter((name) => !sections.flat().includes(name));

const index = join(ROOT, "dist/index.d.ts");
const program = ts.createProgram([index], { module: ts.ModuleKind.Node20, strict: true, types: [] });
const checker = program.getTypeChecker();
const { Alias, Class, Function, Interface, Variable } = ts.SymbolFlags;
const exported = checker
  .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(index)!)!)
  .map((symbol) => (symbol.flags & Alias ? checker.getAliasedSymbol(symbol) : symbol));

function membersOf(type: ts.Type): { name: string; declaration: ts.Declaration }[] {
  if (type.isUnion()) return type.types.flatMap(membersOf);
  return type
    .getProperties()
    .map(({ name, declarations }) => ({ name, declaration: declarations?.[0] }))
    .filter(
      ({ name, declaration }) =>
        !/^(#|__)/.test(name) && declaration?.getSourceFile().fileName.includes("/dist/"),
    );
}

const types = exported
  .filter(({ name, flags }) => flags & (Class | Interface) && !VALUE_TYPES.includes(name))
  .map((symbol) => ({ name: symbol.name, members: membersOf(checker.getDeclaredTypeOfSymbol(symbol)) }));

test("every export is named", () => {
  expect(exported.map(({ name }) => name)).toEqual(expect.arrayContaining(["inspect", "Result"]));
  expect(unnamed(exported.map(({ name }) => name))).toEqual([]);
});

test.each(types)("each member of $name stands in a section on a type that has it", ({ members }) => {
  const missing = members.filter(({ name, declaration }) => {
    const owners = types.filter((type) => type.members.some((each) => each.declaration === declaration));
    return !sections.some(
      (words) => words.includes(name) && owners.some((type) => words.includes(type.name)),
    );
  });
  expect(missing.map(({ name }) => name)).toEqual([]);
});

test.each(
  exported.filter(({ flags }) => flags & (Function | Variable)).map((symbol) => [symbol.name, symbol]),
)("the options and the result of %s are named, also those of types that are not exported", (_, symbol) => {
  const [call] = checker.getTypeOfSymbol(symbol).getCallSignatures();
  const parameters = call.parameters.map((each) => checker.getTypeOfSymbol(each));
  const members = [...parameters, checker.getAwaitedType(call.getReturnType())!].flatMap(membersOf);
  expect(members.length).toBeGreaterThan(0);
  expect(unnamed(members.map(({ name }) => name))).toEqual([]);
});

const tables = tablesOf(page).flatMap(([header, ...rows]) =>
  types.filter(({ name }) => header[0] === `\`${name}\``).map((type) => ({ ...type, header, rows })),
);

test.each(tables)("the table of $name has only real members", ({ members, rows }) => {
  const listed = rows.flatMap(([cell]) => wordsInCode(cell.replace(/\(.*?\)/g, "")));
  expect(members.map(({ name }) => name)).toEqual(expect.arrayContaining(listed));
});

test.each(tables.filter(({ name }) => name.endsWith("Options")))("$name has defaults", ({ header, rows }) => {
  expect(rows.filter((row) => !row[header.indexOf("Default")])).toEqual([]);
});
