import { Refusal } from "../../../errors";
import { sourceTexts } from "../../../values/source-text";
import type { Row } from "../../../values/value";
import type { Aggregate } from "./options";

/** Whether the result depends on the texts in a file: some aggregates take an empty one as a value, not as null. */
export function takesEmptyTexts({ kind, subject }: Aggregate, inMemory: boolean): boolean {
  const kinds = inMemory ? /^(FIRST$|CONCAT)/ : /^(MIN$|FIRST$|LAST$|CONCAT)/;
  return subject.lazy === true && kinds.test(kind);
}

/** Whether Hop's row has anything at all in the subject's place. */
export function presenceTest(aggregate: Aggregate, inMemory: boolean): (row: Row) => boolean {
  const { index, subject, name } = aggregate;
  if (!takesEmptyTexts(aggregate, inMemory)) return (row) => row[index] !== null;
  return (row) => {
    if (row[index] !== null) return true;
    const texts = sourceTexts(row);
    if (texts) return texts[index] !== undefined;
    throw new Refusal(
      `In Hop "${name}" depends on whether the lazily read "${subject.name}" was empty in its file, which is not ` +
        "known here. Switch lazy conversion off where it is read.",
    );
  };
}
