import ts from "@tslab/typescript-for-tslab";

function boundNames(name: ts.BindingName): string[] {
  if (ts.isIdentifier(name)) return [name.text];
  return [...name.elements].flatMap((element) =>
    ts.isBindingElement(element) ? boundNames(element.name) : [],
  );
}

/** The names that a statement declares, imports aside. */
export function declaredNames(statement: ts.Statement): string[] {
  if (ts.isVariableStatement(statement)) {
    return statement.declarationList.declarations.flatMap(({ name }) => boundNames(name));
  }
  const name = ts.getNameOfDeclaration(statement as ts.DeclarationStatement);
  return name && ts.isIdentifier(name) ? [name.text] : [];
}

interface Declaration {
  name: string | undefined;
  text: string;
  isNamespace?: boolean;
}

function importsOf({ importClause, moduleSpecifier }: ts.ImportDeclaration): Declaration[] {
  const one = (name: ts.Identifier, clause: string): Declaration => ({
    name: name.text,
    text: `import ${importClause?.isTypeOnly ? "type " : ""}${clause} from ${moduleSpecifier.getText()};`,
  });
  const { name, namedBindings: bindings } = importClause ?? {};
  const imports = name ? [one(name, name.text)] : [];
  if (!bindings) return imports;
  if (ts.isNamespaceImport(bindings)) return [...imports, one(bindings.name, bindings.getText())];
  return [...imports, ...bindings.elements.map((element) => one(element.name, `{ ${element.getText()} }`))];
}

/** Splits a declaration file into statements of one name each. */
function split(text: string): Declaration[] {
  const file = ts.createSourceFile("cells.d.ts", text, ts.ScriptTarget.Latest, true);
  return file.statements.flatMap((statement): Declaration[] => {
    if (ts.isImportDeclaration(statement)) return importsOf(statement);
    if (ts.isVariableStatement(statement) && statement.declarationList.declarations.length > 1) {
      const { declarations, flags } = statement.declarationList;
      const keyword = flags & ts.NodeFlags.Const ? "const" : "let";
      return declarations.map((each) => ({
        name: each.name.getText(),
        text: `declare ${keyword} ${each.getText()};`,
      }));
    }
    const isNamespace = ts.isModuleDeclaration(statement);
    return [{ name: declaredNames(statement)[0], text: statement.getFullText().trim(), isNamespace }];
  });
}

/**
 * `next` is what tslab would pass on after a cell. A name that the cell did not reach keeps its `previous`
 * declaration instead, as it keeps its value, and so does a namespace, which tslab forgets.
 */
export function mergeDeclarations(previous: string, next: string, unreached: Set<string>): string {
  const kept = split(next).filter(({ name }) => !name || !unreached.has(name));
  const keptNames = new Set(kept.map(({ name }) => name));
  const restored = split(previous).filter(
    ({ name, isNamespace }) => name && (unreached.has(name) || (isNamespace && !keptNames.has(name))),
  );
  return [...kept, ...restored].map(({ text }) => text).join("\n");
}
