// What counts as a secret, judged by a name or a text alone.
import { escapeRegExp } from "../system/escape-regexp";
import type { Variables } from "./variables";

const SECRET_WORD =
  /^(\w*password|passwd|pwd|passphrase|secrets?|token|credentials?|(api|access|secret|private)key)$/;
/** In a setting, a plain "key" is a join or sort key. */
const SECRET_KEY_KINDS =
  /^(api|access|secret|private|account|licen[sc]e|encryption|shared|auth|signing|client|session)$/;
const DATA_KEY_KINDS =
  /^(join|sort|primary|foreign|lookup|business|group|partition|natural|surrogate|unique|row|technical)$/;
/** A name that ends so says where a secret is, or how it is used. */
const ABOUT_A_SECRET =
  /^(file|filename|path|folder|dir|url|uri|endpoint|field|column|name|type|length|count)$/;

const ENCRYPTED = /\b(?:Encrypted -?[\da-f]{16,}|AES2? [\w+/]{16,}=*)/g;
const URL_PASSWORD = /(?<=:\/\/[^\s/:@]{0,256}:)[^\s/]+(?=@)/g;
const URL_PARAMETER =
  /(?<=[?&;](?:\w{0,32}password|pwd|\w{0,32}token|\w{0,32}secret|api_?key|key|sig|signature)=)[^\s&;"'<>]+/gi;
const EMBEDDED_SECRETS = [ENCRYPTED, URL_PASSWORD, URL_PARAMETER];

/** `NAME: "text"` and `NAME = "text"` in code, and `NAME=text` as on a command line. */
const ASSIGNMENTS = [
  /(?<![\w.-])([\w.-]+)["'\]]*(?:\s*:\s*string)?\s*[:=]\s*["'`]([^"'`\n]+)["'`]/g,
  /\b([A-Z][A-Z\d_]+)=(?!process\.)([^\s"'`=]+)/g,
];

/** A secret of fewer characters is likely to be a part of ordinary words. */
const SHORT_SECRET = 4;

/** A shorter secret is too likely to be the whole of an ordinary setting or value. */
export const MIN_TELLING_LENGTH = 6;

/** Hop's default seed. It hides a password from a glance, no more. */
const ENCODER_SEED = "0933910847463829827159347601486730416058";

function wordsOf(name: string): string[] {
  return (
    name
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .toLowerCase()
      .match(/[a-z]+/g) ?? [""]
  );
}

/** For a variable or parameter. */
export function isSecretName(name: string): boolean {
  const words = wordsOf(name);
  if (ABOUT_A_SECRET.test(words[words.length - 1])) return false;
  if (isSecretSetting(name)) return true;
  return words.some(
    (word, index) => SECRET_WORD.test(word) || (word === "key" && !DATA_KEY_KINDS.test(words[index - 1])),
  );
}

/** For an XML tag or a JSON key. */
export function isSecretSetting(name: string): boolean {
  const words = wordsOf(name).reverse();
  if (/^(use|is|has|include|with)$/.test(words[words.length - 1])) return false;
  return (
    SECRET_WORD.test(words[0]) ||
    /^(pw|pass)$/.test(words[0]) ||
    (words[0] === "key" && SECRET_KEY_KINDS.test(words[1]))
  );
}

/** Encrypted values and the credentials in URLs. They may be references to variables. */
export function embeddedSecrets(text: string): string[] {
  return EMBEDDED_SECRETS.flatMap((pattern) => text.match(pattern) ?? []);
}

/** The texts that code gives to names of secrets. */
export function assignedSecrets(code: string): { name: string; value: string }[] {
  return (
    ASSIGNMENTS.flatMap((pattern) => [...code.matchAll(pattern)])
      .map(([, name, value]) => ({ name, value }))
      // A bare `key` is what rows are matched by.
      .filter(({ name }) => name !== "key" && isSecretName(name))
  );
}

export function replaceEmbeddedSecrets(text: string, replace: (secret: string) => string): string {
  return EMBEDDED_SECRETS.reduce((result, pattern) => result.replace(pattern, replace), text);
}

/** The seed that replaces Hop's default one, if any. */
export function encoderSeed(variables: Pick<Variables, "get">): string | undefined {
  return variables.get("HOP_TWO_WAY_PASSWORD_ENCODER_SEED")?.match(/^\d+$/)?.[0];
}

/** The clear text of an `Encrypted` value. Any other text is its own. */
export function decryptPassword(text: string, seed = ENCODER_SEED): string {
  const [, sign, hex] = /^Encrypted (-?)([\da-f]+)$/i.exec(text) ?? [];
  if (hex === undefined) return text;
  const number = (BigInt(`0x${hex}`) * (sign ? -1n : 1n)) ^ BigInt(seed);
  if (number === 0n) return "";
  const byteCount = Math.floor((number < 0n ? ~number : number).toString(2).length / 8) + 1;
  const bytes = BigInt.asUintN(byteCount * 8, number)
    .toString(16)
    .padStart(byteCount * 2, "0");
  return Buffer.from(bytes, "hex").toString();
}

/** A message or code may have a secret as part of a quoted text, an address or a path. */
function spellingsOf(secret: string): string[] {
  if (secret.length < SHORT_SECRET) return [secret];
  const wellFormed = Buffer.from(secret).toString();
  const path = secret.replace(/[\\/]+/g, "/");
  const others = [JSON.stringify(secret).slice(1, -1), encodeURIComponent(wellFormed), path];
  return [...new Set([secret, ...others.filter(({ length }) => length >= SHORT_SECRET)])];
}

/** Hides known secrets, and all that looks like one, in text for people or logs. */
export function secretMask(secrets: readonly string[]): (text: string) => string {
  const alternatives = secrets
    .filter(Boolean)
    .flatMap(spellingsOf)
    .toSorted((a, b) => b.length - a.length)
    .map((secret) => {
      const literal = escapeRegExp(secret);
      // A very short one would otherwise eat into every word.
      return secret.length < SHORT_SECRET ? `(?<!\\w)${literal}(?!\\w)` : literal;
    });
  const known = alternatives.length > 0 ? new RegExp(alternatives.join("|"), "g") : undefined;
  return (text) => replaceEmbeddedSecrets(known ? text.replace(known, "***") : text, () => "***");
}
