import { Refusal } from "../../src/errors";
import { javaRegex } from "../../src/formats/java-regex";

test.each([
  ["a(?i)b", "aB", "AB"],
  ["(?i)ä", "ä", "Ä"],
  ["(?iu)ä", "Ä", "a"],
  ["\\Qa.c\\E", "a.c", "abc"],
  ["a\\sb", "a b", "a\u00a0b"],
  ["\\p{Alpha}\\p{L}", "aä", "äa"],
  ["[a-z&&[^b]]+", "ac", "ab"],
  ["[^]a]+", "bc", "b]"],
  [".", "😀", "\u0085"],
  ["a$\\s*", "a\n", "a "],
  ["(?x) a b # both", "ab", "a b"],
])("%s matches %j but not %j", (pattern, yes, no) => {
  expect([yes, no].map((text) => javaRegex(pattern, { whole: true }).test(text))).toEqual([true, false]);
});

test.each(["a*+", "(?>a)", "(?U)\\p{Alpha}", "\\p{javaLowerCase}"])("refuses %s", (pattern) => {
  expect(() => javaRegex(pattern)).toThrow(Refusal);
});

test.each(["a{", "(a", "a)", "[a", "*", "\\y", "a\\"])("%s is an error", (pattern) => {
  expect(() => javaRegex(pattern)).toThrow(/is no regular expression/);
});
