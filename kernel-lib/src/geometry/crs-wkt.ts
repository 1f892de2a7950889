/** A keyword of a coordinate system's WKT with its bracket, such as UNIT["Meter",1.0]. */
export interface WktNode {
  readonly keyword: string;
  readonly values: string[];
  readonly children: WktNode[];
}

/** Far above any real definition. */
const MAX_LENGTH = 100_000;
const MAX_DEPTH = 16;
const TOKEN = /"((?:[^"]|"")*)"|([^\s"()[\],]+)\s*([[(])?|[\])]/g;

/** The first system in WKT 1 or 2, of Esri or the OGC; undefined if its brackets do not close. */
export function parseCrsWkt(text: string): WktNode | undefined {
  if (text.length > MAX_LENGTH) return undefined;
  const open: WktNode[] = [];
  for (const [, quoted, word, bracket] of text.matchAll(TOKEN)) {
    if (bracket) {
      const node: WktNode = { keyword: word.toUpperCase(), values: [], children: [] };
      open.at(-1)?.children.push(node);
      if (open.push(node) > MAX_DEPTH) return undefined;
    } else if ((quoted ?? word) !== undefined) open.at(-1)?.values.push(quoted ?? word);
    else if (open.length > 1) open.pop();
    else return open[0];
  }
  return undefined;
}

export function childOf(node: WktNode | undefined, keyword: RegExp): WktNode | undefined {
  return node?.children.find((child) => keyword.test(child.keyword));
}
