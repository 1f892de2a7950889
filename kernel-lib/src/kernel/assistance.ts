// Completion, hover and the console's Enter key. Jupyter counts code points, the compiler UTF-16 units.
import type { Compiler } from "./compiler/compiler";

export interface CodeAtCursor {
  code: string;
  cursor_pos: number;
}

function offsetOf({ code, cursor_pos }: CodeAtCursor): number {
  return [...code].slice(0, cursor_pos).join("").length;
}

export async function complete(compiler: Compiler, request: CodeAtCursor): Promise<object> {
  const { start, end, candidates } = await compiler.ask("complete", request.code, offsetOf(request));
  const cursorAt = (offset: number): number => [...request.code.slice(0, offset)].length;
  return {
    status: "ok",
    matches: candidates,
    cursor_start: cursorAt(start),
    cursor_end: cursorAt(end),
    metadata: {},
  };
}

export async function hover(compiler: Compiler, request: CodeAtCursor): Promise<object> {
  const text = await compiler.ask("hover", request.code, offsetOf(request));
  return { status: "ok", found: Boolean(text), data: text ? { "text/plain": text } : {}, metadata: {} };
}

export async function isComplete(compiler: Compiler, { code }: CodeAtCursor): Promise<object> {
  const { completed, indent = "" } = await compiler.ask("isComplete", code);
  return completed ? { status: "complete" } : { status: "incomplete", indent };
}
