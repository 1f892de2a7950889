import type { TextTable } from "../protocol/execution-labels";
import { escapeHtml, htmlTable, inertBlock, paragraph, pictures } from "../protocol/markup";
import { columnLayout, printable } from "../protocol/plain-text";
import type { MimeBundle } from "../protocol/result";

/** The method by which a value offers a rich display. */
export const toMimeBundle: unique symbol = Symbol.for("hop-inspector.toMimeBundle");

export interface Displayable {
  [toMimeBundle](): MimeBundle | Promise<MimeBundle>;
}

/** The members stay out of what is printed and serialised. */
export function withHidden<Target extends object, Members extends object>(
  target: Target,
  members: Members,
): Target & Members {
  for (const key of Reflect.ownKeys(members))
    Object.defineProperty(target, key, { value: Reflect.get(members, key) });
  return target as Target & Members;
}

/** Facts for code that show as a few lines of text. */
export type Report<Facts> = Facts & Displayable;

export function reportOf<Facts extends object>(facts: Facts, lines: readonly string[]): Report<Facts> {
  const text = lines.map(printable).join("\n");
  return withHidden(facts, { [toMimeBundle]: () => ({ "text/plain": text }), toString: () => text });
}

/** A sentence, a table, a log, or a picture. */
type Block = string | TextTable | { lines: string[] } | { svg: string };

/** As plain text, and as HTML without script. */
export function blocksBundle(blocks: readonly Block[]): MimeBundle {
  const html = blocks.map((block) => {
    if (typeof block === "string") return paragraph(escapeHtml(block));
    if ("svg" in block) return "";
    if ("lines" in block) return `<pre>${escapeHtml(block.lines.join("\n"))}</pre>`;
    return htmlTable(block.header, block.rows, block.alignsRight);
  });
  const text = blocks.flatMap((block) => {
    if (typeof block === "string") return printable(block);
    if ("svg" in block) return [];
    if ("lines" in block) return ["", ...block.lines.map(printable)];
    const lines = [block.header, ...block.rows].map((cells) => cells.map(printable));
    return lines.map(columnLayout(lines, block.alignsRight));
  });
  const svgs = blocks.flatMap((block) => (typeof block === "object" && "svg" in block ? block.svg : []));
  return { "text/html": inertBlock(html.join("")), "text/plain": text.join("\n"), ...pictures(...svgs) };
}
