/** The letters that a rule takes, as a regular expression, and their code. */
export type SoundRule = readonly [pattern: string, code: string];

export const CODE_LENGTH = 4;

/** At each position the first rule that fits counts. A letter without one is silent. */
export function soundEncoder(rules: readonly SoundRule[]): (word: string) => string {
  const compiled = [...rules, [".", ""]].map(([pattern, code]) => ({
    pattern: new RegExp(pattern, "sy"),
    code,
  }));
  return (word) => {
    let result = "";
    for (let position = 0; position < word.length && result.length < CODE_LENGTH;) {
      for (const { pattern, code } of compiled) {
        pattern.lastIndex = position;
        if (!pattern.test(word)) continue;
        result += code;
        position = pattern.lastIndex;
        break;
      }
    }
    return result.slice(0, CODE_LENGTH);
  };
}
