import ts from "@tslab/typescript-for-tslab";
import { declaredNames } from "./declarations";
import { lowerModuleSyntax, returnLastValue } from "./function-body";
import { HOOKS } from "./hooks";
import { interruptible } from "./interruptible";
import { shareVariables } from "./share-variables";
import type { Transformer } from "./syntax";

export interface Emitted {
  javascript: string;
  sourceMap: string;
}

const commonOptions: ts.CompilerOptions = {
  target: ts.ScriptTarget.ES2022,
  sourceMap: true,
  // As in tslab's check.
  experimentalDecorators: true,
};

const cellOptions: ts.CompilerOptions = {
  ...commonOptions,
  module: ts.ModuleKind.ESNext,
  moduleDetection: ts.ModuleDetectionKind.Force,
  // A later cell may use an import or a const enum that this one does not.
  verbatimModuleSyntax: true,
  preserveConstEnums: true,
  noLib: true,
  noResolve: true,
  types: [],
};

/** A program of the cell alone is enough to tell its own names from those of earlier cells. */
function programOf(code: string): ts.Program {
  return ts.createProgram(["cell.ts"], cellOptions, {
    ...ts.createCompilerHost(cellOptions),
    getSourceFile: (name, options) => ts.createSourceFile(name, code, options, true),
  });
}

/** The script's value is an async function of `CellHooks`. Its first line is not in the source map. */
export function emitCell(code: string, variables: Set<string>): Emitted {
  const program = programOf(code);
  let names: string[] = [];
  const collectNames: Transformer = () => (file) => {
    names = file.statements.flatMap(declaredNames);
    return file;
  };
  let body = "";
  let sourceMap = "";
  const write = (name: string, text: string): void => {
    if (name.endsWith(".map")) sourceMap = text;
    else body = text;
  };
  program.emit(undefined, write, undefined, false, {
    before: [shareVariables(program.getTypeChecker(), variables), returnLastValue],
    after: [lowerModuleSyntax, interruptible, collectNames],
  });
  const bindings = names.map(
    (name) => `["${name}"]: { get: () => ${name}, set: (${HOOKS}) => ${name} = ${HOOKS} }`,
  );
  const head = `(async function (${HOOKS}) { "use strict"; ${HOOKS}.declare({ ${bindings.join(", ")} });`;
  return { javascript: `${head}\n${body}\n})`, sourceMap };
}

/** A local TypeScript file as CommonJS. */
export function emitModule(code: string, fileName: string): Emitted {
  const { outputText, sourceMapText } = ts.transpileModule(code, {
    fileName,
    compilerOptions: { ...commonOptions, module: ts.ModuleKind.CommonJS, esModuleInterop: true },
    transformers: { after: [interruptible] },
  });
  return { javascript: outputText, sourceMap: sourceMapText! };
}
