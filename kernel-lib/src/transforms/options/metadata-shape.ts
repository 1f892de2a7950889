import type { z } from "zod";
import { InspectorError } from "../../errors";

/** A metadata object's content, if it has that shape. `subject` starts the sentence for one that has not. */
export function checkedMetadata<T>(shape: z.ZodType<T>, content: unknown, subject: string): T {
  const parsed = shape.safeParse(content);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  throw new InspectorError(`${subject} is malformed at ${path.join(".")}: ${message}.`);
}
