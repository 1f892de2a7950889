export interface ValueSyntax {
  readonly separator: string;
  /** One character each, or none. */
  readonly enclosure?: string;
  readonly escape?: string;
  /** An empty value without enclosures is null, not "". */
  readonly bareIsNull: boolean;
}

/** Splits a line as Text File Input does. `onOddity` hears where that loses characters or keeps too many. */
export function lineValues(
  line: string,
  syntax: ValueSyntax,
  onOddity: (oddity: string) => void,
): (string | null)[] {
  const { separator, enclosure, escape, bareIsNull } = syntax;
  const values: (string | null)[] = [];
  // Once a line had a doubled enclosure, Hop shortens such runs in all its further values.
  let hadPair = false;
  let start = 0;
  while (start < line.length) {
    const isEnclosed = line[start] === enclosure;
    let end: number;
    let value: string;
    if (enclosure && isEnclosed) {
      const span = enclosedSpan(line, start, enclosure, escape);
      end = span.end;
      hadPair ||= span.hasPair;
      value = end - start > 1 ? line.slice(start + 1, end - 1) : enclosure;
      if (span.hasEscapedEnclosure) value = value.split(escape + enclosure).join(enclosure);
      if (line[end - 1] !== enclosure)
        onOddity("an enclosure is not closed in its line, and Hop drops the last character");
      else if (end < line.length && !line.startsWith(separator, end))
        onOddity("text follows a closing enclosure");
      else if (escape && escape !== enclosure && value.includes(enclosure + enclosure)) {
        onOddity("doubled enclosures stay doubled, because an escape character is set");
      }
    } else {
      const next = line.indexOf(separator, start);
      for (end = next; escape && end > 0 && isEscaped(line, end, escape);)
        end = line.indexOf(separator, end + 1);
      value = line.slice(start, end < 0 ? undefined : end);
      if (end !== next) value = value.split(escape + separator).join(separator);
      if (end < 0) end = line.length;
    }
    if (escape) value = value.includes(escape) ? value.split(escape + escape).join(escape) : value;
    else if (hadPair && enclosure) value = withoutRuns(value, enclosure);
    values.push(bareIsNull && !isEnclosed && value === "" ? null : value);
    start = end + separator.length;
  }
  if (start === line.length) values.push(bareIsNull ? null : "");
  return values;
}

interface Span {
  /** Just past the closing enclosure. */
  end: number;
  hasPair: boolean;
  hasEscapedEnclosure: boolean;
}

function enclosedSpan(line: string, start: number, enclosure: string, escape: string | undefined): Span {
  const span = { end: line.length, hasPair: false, hasEscapedEnclosure: false };
  for (let at = start + 1; at < line.length - 1; at++) {
    const character = line[at];
    if (character !== enclosure && character !== escape) continue;
    const next = line[at + 1];
    if (next === enclosure || next === escape) at++;
    if (next === enclosure) {
      span.hasPair = true;
      span.hasEscapedEnclosure ||= character === escape;
    } else if (character === enclosure) return { ...span, end: at + 1 };
  }
  return span;
}

function isEscaped(line: string, at: number, escape: string): boolean {
  let first = at;
  while (line[first - 1] === escape) first--;
  return (at - first) % 2 === 1;
}

function withoutRuns(value: string, character: string): string {
  const parts = value.split(character);
  return parts
    .filter((part, index) => part !== "" || index === 0 || index === parts.length - 1)
    .join(character);
}
