import { readFile, realpath, rename, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { attempt, InspectorError, UsageError } from "../../errors";
import { PROJECT_CONFIG } from "../../pipeline/hop-config";
import { member } from "../../pipeline/json-file";
import type { MetadataObject } from "../../pipeline/metadata";
import { embeddedSecrets } from "../../pipeline/secret-text";
import { Variables } from "../../pipeline/variables";
import type {
  FormCatalog,
  FormKind,
  FormSetting,
  FormSubject,
  MetadataForm,
} from "../../protocol/executions-panel";
import { fileStamp } from "../../system/file-stamp";
import { PRIVATE_FILE } from "../../system/private-folder";
import { writeWhole } from "../../system/whole-file";
import { EMBEDDED } from "../choice";
import type { OpenScope } from "../history/scope";
import { COMMON_SETTINGS, LOCATION_KINDS, LOCATION_METADATA } from "../kinds";
import type { Location } from "../location";
import { locationFrom } from "../open-location";
import { PROFILE_METADATA } from "../sampling/profile";
import { formOf, metadataOf } from "./location-form";
import { PROFILE_KIND, profileContent, profileValues } from "./profile-form";

type Values = Record<string, string | boolean>;

const FOLDERS = { location: LOCATION_METADATA, profile: PROFILE_METADATA };
const RUN_CONFIGURATIONS = ["pipeline-run-configuration", "workflow-run-configuration"];
/** The settings by which a run configuration names them. */
const REFERENCES = { location: "executionInfoLocationName", profile: "dataProfile" };

/** A project's locations and profiles as forms. No stored secret gets into one. */
export class MetadataForms {
  constructor(private readonly scope: OpenScope) {}

  catalog(): FormCatalog {
    const of = (subject: FormSubject): FormCatalog[FormSubject] => ({
      names: this.names(FOLDERS[subject]),
      kinds: this.kinds(subject),
    });
    return { location: of("location"), profile: of("profile"), project: this.scope.choice.project };
  }

  read(subject: FormSubject, name: string): MetadataForm {
    const { content, file } = this.stored(subject, name);
    const { kind, values } = storedForm(subject, content);
    const { settings } = this.kind(subject, kind);
    const shown = settings.flatMap((setting) => {
      const value = values[setting.key];
      return value === undefined ? [] : [[setting.key, holdsSecret(setting, value) ? null : value]];
    });
    const usedBy = this.usersOf(subject, name).map((user) => user.name);
    return {
      subject,
      name,
      kind,
      values: Object.fromEntries(shown),
      storedName: name,
      usedBy,
      revision: fileStamp(file),
    };
  }

  async save(form: MetadataForm): Promise<MetadataForm> {
    const { subject, name, revision } = form;
    if (!/^[^\\/:*?"<>|\p{Cc}]{1,200}$/u.test(name) || /^[\s.]|[\s.]$/.test(name))
      throw new UsageError(
        'The name becomes a file name: it cannot be empty, hold \\ / : * ? " < > |, or have a dot or a space at an end.',
      );
    if (subject === "location" && name.toLowerCase() === EMBEDDED)
      throw new UsageError(`"${EMBEDDED}" means Hop Inspector's own location. Choose another name.`);
    const text = `${JSON.stringify(this.content(form), null, 2)}\n`;
    const isSecret = this.kind(subject, form.kind).settings.some((one) =>
      holdsSecret(one, form.values[one.key]),
    );
    const { storedName = revision === undefined ? undefined : name } = form;
    const others = this.names(FOLDERS[subject]).filter((other) => other !== storedName);
    if (name !== storedName && others.some((other) => other.toLowerCase() === name.toLowerCase()))
      throw new InspectorError(`There is a ${subject} named "${name}" already.`);
    if (storedName === undefined) {
      const folder = this.scope.project.metadataFolders.at(-1);
      if (!folder)
        throw new InspectorError(
          `There is no project to save it in: no ${PROJECT_CONFIG} lies here or above.`,
        );
      await writeWhole(join(folder, FOLDERS[subject], `${name}.json`), text, {
        mode: isSecret ? PRIVATE_FILE : undefined,
        flush: true,
      });
    } else {
      const file = this.unchangedFile(form);
      const users = name === storedName ? [] : this.usersOf(subject, storedName);
      await replaceText(file, text);
      if (name !== storedName) await rename(file, join(dirname(file), `${name}.json`));
      // The rest of such a file stays as Hop wrote it.
      const reference = new RegExp(String.raw`(?<="${REFERENCES[subject]}"\s*:\s*)"(?:[^"\\]|\\.)*"`);
      for (const user of users)
        await replaceText(
          user.file,
          (await readFile(user.file, "utf8")).replace(reference, () => JSON.stringify(name)),
        );
    }
    return this.read(subject, name);
  }

  /** Only the settings go. What was recorded in a location stays where it is. */
  async delete(form: MetadataForm): Promise<void> {
    await rm(this.unchangedFile(form));
  }

  /** The location that a form describes, saved or not. */
  location(form: MetadataForm): Location {
    return locationFrom(this.content(form), this.scope.context);
  }

  private content({
    subject,
    name,
    storedName = name,
    kind,
    values: given,
    revision,
  }: MetadataForm): Record<string, unknown> {
    const previous = revision === undefined ? {} : (this.stored(subject, storedName).content as object);
    const before = storedForm(subject, previous).values;
    const values: Values = {};
    for (const setting of this.kind(subject, kind).settings) {
      const { key, label, type, needs } = setting;
      const value = (values[key] = (given[key] === null ? before[key] : given[key]) ?? setting.default ?? "");
      if (typeof value !== "string" || (needs && !values[needs])) continue;
      if (setting.required && !value.trim()) throw new UsageError(`"${label}" must not be empty.`);
      if (
        type === "number" &&
        !/^\s*\d{0,15}\s*$/.test(value) &&
        Variables.namesIn(value).length === 0 &&
        value !== before[key]
      )
        throw new UsageError(`"${label}" must be a whole number or a variable.`);
    }
    return subject === "profile"
      ? profileContent(name, values, previous)
      : metadataOf({ name, kind, values }, previous);
  }

  private unchangedFile({ subject, name, storedName = name, revision }: MetadataForm): string {
    const { file } = this.stored(subject, storedName);
    if (fileStamp(file) === revision) return file;
    throw new InspectorError(`${file} has changed since it was read. Nothing was saved; open it again.`);
  }

  private usersOf(subject: FormSubject, name: string): MetadataObject[] {
    const metadata = this.scope.context.metadata.fork();
    // One that cannot be read names nothing.
    for (const kind of RUN_CONFIGURATIONS)
      for (const each of metadata.names(kind)) attempt(() => metadata.get(kind, each));
    return metadata.used.filter(({ content }) => member(content, REFERENCES[subject]) === name);
  }

  private stored(subject: FormSubject, name: string): MetadataObject {
    const metadata = this.scope.context.metadata.fork();
    metadata.get(FOLDERS[subject], name);
    const [object] = metadata.used;
    if (typeof object.content === "object" && object.content && !Array.isArray(object.content)) return object;
    throw new InspectorError(`${object.file} holds no ${subject}.`);
  }

  private names(...kinds: string[]): string[] {
    return this.scope.context.metadata.names(...kinds);
  }

  private kinds(subject: FormSubject): FormKind[] {
    if (subject === "profile") return [PROFILE_KIND];
    return LOCATION_KINDS.map((kind) => ({
      ...kind,
      settings: [...kind.settings, ...COMMON_SETTINGS].map(({ metadataKinds, ...setting }) => ({
        ...setting,
        ...(metadataKinds && { choices: this.names(...metadataKinds) }),
      })),
    }));
  }

  private kind(subject: FormSubject, id: string): FormKind {
    const kind = this.kinds(subject).find((candidate) => candidate.id === id);
    if (kind) return kind;
    throw new InspectorError(`A location of the type "${id}" cannot be edited here.`);
  }
}

async function replaceText(file: string, text: string): Promise<void> {
  await writeWhole(await realpath(file), text, { mode: (await stat(file)).mode, flush: true });
}

function storedForm(subject: FormSubject, content: unknown): { kind: string; values: Partial<Values> } {
  return subject === "profile" ? { kind: PROFILE_KIND.id, values: profileValues(content) } : formOf(content);
}

/** A reference to a variable is no secret. */
function holdsSecret({ type }: FormSetting, value: unknown): boolean {
  if (typeof value !== "string") return false;
  const secrets = type === "secret" ? [value] : embeddedSecrets(value);
  return secrets.some((secret) => !/^(\$\{[\w.]+\}|%%[\w.]+%%|)$/.test(secret));
}
