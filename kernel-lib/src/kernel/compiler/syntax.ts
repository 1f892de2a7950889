import ts from "@tslab/typescript-for-tslab";
import { type CellHooks, HOOKS } from "./hooks";

export type Transformer = ts.TransformerFactory<ts.SourceFile>;

export function hook(name: keyof CellHooks): ts.Expression {
  return ts.factory.createPropertyAccessExpression(ts.factory.createIdentifier(HOOKS), name);
}

export function callHook(name: keyof CellHooks, ...args: ts.Expression[]): ts.Expression {
  return ts.factory.createCallExpression(hook(name), undefined, args);
}

/** Makes the source map lead from a new node to the one that it replaces. */
export function inPlaceOf<Node extends ts.Node>(original: ts.Node, node: Node): Node {
  return ts.setSourceMapRange(node, original);
}
