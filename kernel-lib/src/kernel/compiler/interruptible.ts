import ts from "@tslab/typescript-for-tslab";
import { callHook, hook, type Transformer } from "./syntax";

const { factory } = ts;

function poll(): ts.Expression {
  return factory.createLogicalAnd(
    factory.createElementAccessExpression(hook("interrupt"), 0),
    callHook("stop"),
  );
}

function pollBefore(body: ts.Statement): ts.Block {
  const first = factory.createExpressionStatement(poll());
  return ts.isBlock(body)
    ? factory.updateBlock(body, [first, ...body.statements])
    : factory.createBlock([first, body]);
}

/** The part of a node that can run again and again, or that would swallow an interrupt. */
function polledPart(node: ts.Node): ts.Node | undefined {
  if (ts.isIterationStatement(node, false)) return node.statement;
  if (ts.isCatchClause(node)) return node.block;
  return ts.isFunctionLike(node) ? (node as ts.FunctionLikeDeclaration).body : undefined;
}

/** Makes loops, functions and catch blocks look for an interrupt, and lets the kernel decide if an await resumes. */
export const interruptible: Transformer = (context) => (file) => {
  const lineOf = (node: ts.Node): ts.Expression => {
    const original = ts.getOriginalNode(node);
    const start = original.pos < 0 ? 0 : original.getStart();
    return factory.createNumericLiteral(file.getLineAndCharacterOfPosition(start).line + 1);
  };

  const visit = (node: ts.Node): ts.Node => {
    const polled = polledPart(node);
    const visitChild = (child: ts.Node): ts.Node => {
      const visited = visit(child);
      if (child === polled) {
        return ts.isExpression(visited)
          ? factory.createComma(poll(), visited)
          : pollBefore(visited as ts.Statement);
      }
      if (ts.isAwaitExpression(node)) return callHook("wait", visited as ts.Expression, lineOf(node));
      if (ts.isForOfStatement(node) && node.awaitModifier && child === node.expression) {
        return callHook("waitEach", visited as ts.Expression, lineOf(node));
      }
      return visited;
    };
    return ts.visitEachChild(node, visitChild, context);
  };
  return ts.visitEachChild(file, visit, context);
};
