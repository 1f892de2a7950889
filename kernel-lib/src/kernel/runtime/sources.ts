import { SourceMap } from "node:module";

interface Source {
  /** As the user knows it: "Cell [3]", or a path. */
  label: string;
  code: string;
  sourceMap: string;
}

/** A line that the user wrote. */
export interface Place {
  label: string;
  /** From 1. */
  line: number;
  text: string;
}

export function linesOf(code: string): string[] {
  return code.split(/\r\n|[\n\r\u2028\u2029]/);
}

/** Leads from compiled code back to what the user wrote. */
export class Sources {
  private readonly byScript = new Map<string, Source>();
  private readonly origins = new WeakMap<object, Place[]>();

  add(script: string, source: Source): void {
    this.byScript.set(script, source);
  }

  /** The user's lines in a stack trace, innermost first. */
  placesIn(stack: string | undefined): Place[] {
    return (stack ?? "").split("\n").flatMap((frame) => {
      const match = /^\s+at (?:async )?(?:.*? \((.+):(\d+):(\d+)\)|(.+):(\d+):(\d+))$/.exec(frame);
      const [script, line, column] = match?.slice(1).filter(Boolean) ?? [];
      const source = this.byScript.get(script);
      if (!source) return [];
      const entry = new SourceMap(JSON.parse(source.sourceMap)).findEntry(
        Number(line) - 1,
        Number(column) - 1,
      );
      return "originalLine" in entry ? [this.place(script, entry.originalLine + 1)] : [];
    });
  }

  place(script: string, line: number): Place {
    const { label, code } = this.byScript.get(script)!;
    return { label, line, text: linesOf(code)[line - 1] ?? "" };
  }

  /** Notes where the user met an error whose stack may not say. The call counts before the first await. */
  blame(error: unknown, places: Place[], where: "call" | "await"): void {
    if (typeof error !== "object" || error === null || places.length === 0) return;
    if (where === "call" || !this.origins.has(error)) this.origins.set(error, places);
  }

  placesOf(error: unknown): Place[] {
    if (typeof error !== "object" || error === null) return [];
    const { stack } = error as { stack?: unknown };
    const places = typeof stack === "string" ? this.placesIn(stack) : [];
    return places.length > 0 ? places : (this.origins.get(error) ?? []);
  }
}
