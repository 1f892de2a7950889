import ts from "@tslab/typescript-for-tslab";
import { callHook, inPlaceOf, type Transformer } from "./syntax";

const { factory } = ts;

/** Returns a last expression as `{ value }`, so that a promise reaches the kernel as it is. */
export const returnLastValue: Transformer = () => (file) => {
  const last = file.statements.filter((statement) => !ts.isEmptyStatement(statement)).at(-1);
  if (!last || !ts.isExpressionStatement(last)) return file;
  const box = factory.createObjectLiteralExpression([
    factory.createPropertyAssignment("value", last.expression),
  ]);
  const result = inPlaceOf(last, factory.createReturnStatement(box));
  return factory.updateSourceFile(
    file,
    file.statements.map((statement) => (statement === last ? result : statement)),
  );
};

function lowerImport(node: ts.ImportDeclaration): ts.Statement[] {
  const load = (): ts.Expression => inPlaceOf(node, callHook("import", node.moduleSpecifier));
  const { name, namedBindings } = node.importClause ?? {};
  const pick = (exported: string, local: string): ts.BindingElement =>
    factory.createBindingElement(undefined, exported, local);

  const picked = name ? [pick("default", name.text)] : [];
  const targets: (string | ts.BindingName)[] = [];
  if (namedBindings && ts.isNamespaceImport(namedBindings)) targets.push(namedBindings.name.text);
  if (namedBindings && ts.isNamedImports(namedBindings)) {
    picked.push(
      ...namedBindings.elements.map((each) => pick((each.propertyName ?? each.name).text, each.name.text)),
    );
  }
  targets.push(factory.createObjectBindingPattern(picked));
  return targets.map((target) => {
    const declaration = factory.createVariableDeclaration(target, undefined, undefined, load());
    return factory.createVariableStatement(
      undefined,
      factory.createVariableDeclarationList([declaration], ts.NodeFlags.Const),
    );
  });
}

/** Turns a JavaScript module into the body of a function: imports become calls, and exports are dropped. */
export const lowerModuleSyntax: Transformer = (context) => (file) => {
  const visit = (node: ts.Node): ts.Node | undefined => {
    if (ts.isExportDeclaration(node) || node.kind === ts.SyntaxKind.ExportKeyword) return undefined;
    if (ts.isExportAssignment(node)) return visit(factory.createExpressionStatement(node.expression));
    if (node.kind === ts.SyntaxKind.DefaultKeyword) return undefined;
    const visited = ts.visitEachChild(node, visit, context);
    return ts.isCallExpression(visited) && visited.expression.kind === ts.SyntaxKind.ImportKeyword
      ? inPlaceOf(node, callHook("importLater", visited.arguments[0]))
      : visited;
  };
  const { statements } = ts.visitEachChild(file, visit, context);
  return factory.updateSourceFile(file, [
    ...statements.filter(ts.isImportDeclaration).flatMap(lowerImport),
    ...statements.filter((statement) => !ts.isImportDeclaration(statement)),
  ]);
};
