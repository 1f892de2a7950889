import ts from "@tslab/typescript-for-tslab";

interface ParsedFile extends ts.SourceFile {
  path: string;
}

/**
 * TypeScript 5.0 parses a file with a top-level `await (…)` twice, and keeps the first result as the second's
 * `original`. That one never gets a path, so writing the declaration of a type from another file crashes.
 */
export function givePathsToReparsedFiles(): void {
  const prototype: unknown = Object.getPrototypeOf(ts.createSourceFile("", "", ts.ScriptTarget.Latest));
  const originals = new WeakMap<object, ParsedFile | undefined>();
  Object.defineProperty(prototype, "original", {
    configurable: true,
    get(this: ParsedFile) {
      const original = originals.get(this);
      if (original && this.path) original.path ||= this.path;
      return original;
    },
    set(this: ParsedFile, original: ParsedFile | undefined) {
      originals.set(this, original);
    },
  });
}
