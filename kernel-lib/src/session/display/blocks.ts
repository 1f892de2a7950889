import type { TextTable } from "../../protocol/execution-labels";
import { escapeHtml, htmlTable, inertBlock } from "../../protocol/markup";
import { columnLayout, printable } from "../../protocol/plain-text";
import type { MimeBundle } from "../../protocol/result";

/** A sentence, a table, a log, or a picture. */
type Block = string | TextTable | { lines: string[] } | { svg: string };

/** As plain text, and as HTML without script. */
export function blocksBundle(blocks: readonly Block[]): MimeBundle {
  const html = blocks.map((block) => {
    if (typeof block === "string") return `<p>${escapeHtml(block)}</p>`;
    if ("svg" in block) return block.svg;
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
  return { "text/html": inertBlock(html.join("")), "text/plain": text.join("\n") };
}
