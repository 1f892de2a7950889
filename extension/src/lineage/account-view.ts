import { accountText } from "../../../kernel-lib/src/protocol/plain-text";
import type { AccountLine } from "../../../kernel-lib/src/protocol/result";
import { div } from "../ui/dom";

/** An explanation's lines. */
export function accountNode(lines: readonly AccountLine[]): HTMLElement {
  const nodes = lines.map((line) => {
    const node = div(`hop-Account-line hop-mod-${line.kind}`, accountText({ ...line, depth: 0 }));
    node.style.marginInlineStart = `${1.5 * line.depth}em`;
    return node;
  });
  return div("hop-Account", ...nodes);
}
