import { Refusal } from "../../errors";
import type { ScriptSource } from "./script-source";

const BY_REASON = {
  "reaches Java classes":
    "Packages java javax org com edu net JavaAdapter JavaImporter importClass importPackage getClass",
  "uses files":
    "appendToFile copyFile createFolder deleteFile fileExists getFileExtension getFileSize getLastModifiedTime " +
    "getParentFoldername getShortFilename isFile isFolder loadFileContent LoadScriptFile moveFile touch",
  "uses a database": "fireToDB",
  "uses the network": "resolveIP",
  "starts a program": "execProcess",
  "changes the Java process": "setEnvironmentVar",
  "is particular to Hop's script engine":
    "XML XMLList Namespace QName isXMLName Iterator Continuation uneval getFiscalDate",
};

export const REFUSED_NAMES = new Map(
  Object.entries(BY_REASON).flatMap(([reason, names]) => names.split(" ").map((name) => [name, reason])),
);

/** Their results depend on the engine. */
const REFUSED_MEMBERS = /^(getClass|toSource|toLocale(Date|Time)?String|toTimeString|localeCompare)$/;

export function refusalOf(what: string, subject = "The script"): Refusal {
  const reason = REFUSED_NAMES.get(what);
  return new Refusal(`${subject} uses ${what}, which ${reason ? `${reason} and ` : ""}is not supported.`);
}

/** `ownNames` are fields and the scripts' own names. `methods` are those of the Java objects, by variable. */
export function refuseWhatShows(
  name: string,
  { referenced, members }: ScriptSource,
  ownNames: ReadonlySet<string>,
  methods: ReadonlyMap<string, readonly string[]>,
): void {
  const refused = [...referenced].find((used) => REFUSED_NAMES.has(used) && !ownNames.has(used));
  const member = members.find(
    ([object, member]) => REFUSED_MEMBERS.test(member) || methods.get(object)?.includes(member) === false,
  );
  const what = refused ?? member?.filter(Boolean).join(".");
  if (what) throw refusalOf(what, `The script "${name}"`);
}

/** The sandbox's Date takes its zone from the process. */
export function requireOwnTimeZone(timeZone: string): void {
  if (timeZone === (new Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC")) return;
  throw new Refusal(
    `The script uses Date, which is supported only in this machine's time zone. Start with TZ=${timeZone}.`,
  );
}
