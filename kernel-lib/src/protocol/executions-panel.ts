import type {
  ComparedRuns,
  ExecutionDetail,
  ExecutionPage,
  ExecutionQuery,
  LocationChoice,
  RowsRequest,
} from "./executions";
import type { SavedResult } from "./result";

/** The project of a cell's output, or the one around a folder whose path is from the kernel's own. */
export type ProjectPlace = ({ handle: string } | { folder: string; environment?: string }) & {
  location?: string;
};

export interface FormSetting {
  readonly key: string;
  readonly label: string;
  readonly type: "text" | "secret" | "number" | "flag" | "choice" | "metadata";
  readonly default?: string | boolean;
  readonly required?: boolean;
  readonly help?: string;
  /** For "metadata" these are the project's objects. */
  readonly choices?: readonly string[];
  /** The flag without which it does not apply. */
  readonly needs?: string;
}

export interface FormKind {
  readonly id: string;
  readonly label: string;
  readonly settings: readonly FormSetting[];
  readonly hasDdl?: boolean;
  readonly hasIndex?: boolean;
}

export type FormSubject = "location" | "profile";

export interface MetadataForm {
  subject: FormSubject;
  name: string;
  /** The id of a `FormKind`. */
  kind: string;
  /** A stored secret is null, and stays as it is when it comes back so. */
  values: Record<string, string | boolean | null>;
  /** The name that it was read by. Saving it with another renames it. */
  storedName?: string;
  /** The run configurations that name it. */
  usedBy?: string[];
  /** Of the file when it was read. A new object has none. */
  revision?: string;
}

export type FormCatalog = Record<FormSubject, { names: string[]; kinds: FormKind[] }> & { project?: string };

/** The methods of the panel "executions". */
export interface ExecutionMethods {
  choice(params: ProjectPlace): LocationChoice;
  /** How a cell or a later kernel finds the same project. The path is from the kernel's folder. */
  origin(params: ProjectPlace): { folder: string; environment?: string };
  list(params: ProjectPlace & { query: ExecutionQuery; cursor?: string }): ExecutionPage;
  detail(params: ProjectPlace & { id: string }): ExecutionDetail;
  rows(params: ProjectPlace & { id: string; request: RowsRequest }): SavedResult;
  compare(params: ProjectPlace & { before: string; after: string }): ComparedRuns;
  /** The run of the same name that started last before this one. */
  previous(params: ProjectPlace & { id: string }): string | null;
  delete(params: ProjectPlace & { id: string }): void;
  catalog(params: ProjectPlace): FormCatalog;
  readForm(params: ProjectPlace & { subject: FormSubject; name: string }): MetadataForm;
  saveForm(params: ProjectPlace & { form: MetadataForm }): MetadataForm;
  deleteForm(params: ProjectPlace & { form: MetadataForm }): void;
  ddl(params: ProjectPlace & { form: MetadataForm }): string;
  createIndex(params: ProjectPlace & { form: MetadataForm }): string;
}
