import ts from "@tslab/typescript-for-tslab";
import { resolve } from "node:path";
import { withoutPackageImports } from "../../src/kernel/compiler/compiler-files";

const options = {
  target: ts.ScriptTarget.ES2022,
  lib: ["lib.es2023.d.ts"],
  moduleResolution: ts.ModuleResolutionKind.Node10,
  types: ["node"],
};
const isOurs = (node) => !node.getSourceFile().fileName.includes("/node_modules/");

/** Follows the names in the package's exported declarations, and lists those that lead nowhere. */
function unresolvedNames(edit = (text) => text) {
  const host = ts.createCompilerHost(options);
  host.readFile = (path) => {
    const text = ts.sys.readFile(path);
    return text && !path.includes("/node_modules/") ? edit(withoutPackageImports(text)) : text;
  };
  const program = ts.createProgram([resolve("dist/index.d.ts")], options, host);
  const checker = program.getTypeChecker();
  const declarationsOf = (symbol) =>
    (symbol && symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol)?.declarations;

  const index = checker.getSymbolAtLocation(program.getSourceFile(resolve("dist/index.d.ts")));
  const reached = new Set(checker.getExportsOfModule(index).flatMap(declarationsOf));
  const unresolved = [];
  const visit = (node) => {
    const name = ts.isExpressionWithTypeArguments(node)
      ? node.expression
      : (node.typeName ?? node.exprName ?? node.qualifier);
    const declarations = name && declarationsOf(checker.getSymbolAtLocation(name));
    if (name && !declarations?.length) unresolved.push(`${node.getSourceFile().fileName}: ${name.getText()}`);
    declarations?.filter(isOurs).forEach((declaration) => reached.add(declaration));
    ts.forEachChild(node, visit);
  };
  reached.forEach(visit);
  return unresolved;
}

// A cell reports no error in a declaration file: what its older compiler cannot resolve becomes `any`.
test("the cells' compiler resolves every type that the package's exports lead to", () => {
  expect(unresolvedNames()).toEqual([]);
});

test("a type that is too new for it would be noticed", () => {
  const found = unresolvedNames((text) => text.replace("layers: Layer[]", "layers: NoInfer<Layer>[]"));
  expect(found).toContainEqual(expect.stringMatching(/NoInfer$/));
});
