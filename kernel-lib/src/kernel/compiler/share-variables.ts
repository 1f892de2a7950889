import ts from "@tslab/typescript-for-tslab";
import { hook, inPlaceOf, type Transformer } from "./syntax";

const { factory } = ts;

/** False for the name of a property, a declaration or a label. */
function isReference(node: ts.Identifier): boolean {
  const { name, propertyName, label } = node.parent as Partial<Record<string, ts.Node>> & ts.Node;
  return node !== name && node !== propertyName && node !== label;
}

function isOnlyType(node: ts.Node): boolean {
  // A base class counts as a type node, but is evaluated.
  return ts.isTypeNode(node) && !ts.isExpressionWithTypeArguments(node);
}

/** Sends each use of one of `variables` to the kernel, unless the cell declares that name itself. */
export function shareVariables(checker: ts.TypeChecker, variables: Set<string>): Transformer {
  const isShared = (name: ts.Identifier, symbol: ts.Symbol | undefined): boolean =>
    variables.has(name.text) &&
    !symbol?.declarations?.some(
      (declaration) =>
        !ts.isIdentifier(declaration) &&
        !(ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.Ambient),
    );
  const shared = (name: ts.Identifier): ts.Expression => {
    const variable = factory.createPropertyAccessExpression(hook("variables"), name.text);
    return inPlaceOf(name, factory.createPropertyAccessExpression(variable, "value"));
  };

  return (context) => {
    const visit = (node: ts.Node): ts.Node => {
      if (isOnlyType(node) || ts.isExportDeclaration(node)) return node;
      if (
        ts.isShorthandPropertyAssignment(node) &&
        isShared(node.name, checker.getShorthandAssignmentValueSymbol(node))
      ) {
        const fallback = ts.visitNode(node.objectAssignmentInitializer, visit, ts.isExpression);
        const value = fallback ? factory.createAssignment(shared(node.name), fallback) : shared(node.name);
        return factory.createPropertyAssignment(node.name.text, value);
      }
      if (!ts.isIdentifier(node)) return ts.visitEachChild(node, visit, context);
      if (!variables.has(node.text) || !isReference(node)) return node;
      if (!isShared(node, checker.getSymbolAtLocation(node))) return node;
      const isCalled = ts.isCallExpression(node.parent) && node.parent.expression === node;
      // The comma keeps `this` undefined.
      return isCalled ? factory.createComma(factory.createNumericLiteral(0), shared(node)) : shared(node);
    };
    return (file) => ts.visitEachChild(file, visit, context);
  };
}
