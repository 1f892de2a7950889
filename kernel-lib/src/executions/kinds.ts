/** The kinds of location and their settings, as plain JSON from which forms are drawn. */
import { member } from "../pipeline/json-file";
import type { FormKind, FormSetting } from "../protocol/executions-panel";

/** All but "flag" are stored as text, and may hold variables. */
export interface SettingDescription extends Omit<FormSetting, "needs"> {
  /** For "metadata": the kinds of object that it may name. */
  readonly metadataKinds?: readonly string[];
}

/** Its `id` is Hop's plugin id. */
export interface LocationKind extends FormKind {
  readonly settings: readonly SettingDescription[];
}

export const LOCATION_METADATA = "execution-info-location";

/** Those that every location has, beside its name. */
export const COMMON_SETTINGS: readonly SettingDescription[] = [
  { key: "description", label: "Description", type: "text" },
  { key: "dataLoggingDelay", label: "Data logging delay (ms)", type: "number", default: "2000" },
  { key: "dataLoggingInterval", label: "Data logging interval (ms)", type: "number", default: "5000" },
  { key: "dataLoggingSize", label: "Data logging size (rows)", type: "number", default: "1000" },
];

const FOLDER: SettingDescription[] = [
  {
    key: "rootFolder",
    label: "Root folder",
    type: "text",
    required: true,
    help: "A path, or a file: or s3: URI.",
  },
  { key: "createParentFolder", label: "Create folder", type: "flag", default: true },
];
const CACHING: SettingDescription[] = [
  { key: "persistenceDelay", label: "Persistence delay (ms)", type: "number", default: "5000" },
  { key: "maxCacheAge", label: "Maximum cache age (ms)", type: "number", default: "86400000" },
];
const URL: SettingDescription = { key: "url", label: "URL", type: "text", required: true };
const INDEX: SettingDescription = { key: "indexName", label: "Index name", type: "text", required: true };
const IN_A_VARIABLE = "Hop stores this as clear text, so give a variable.";

export const GRAPH_CONNECTION = "graph-database-connection";
export const GRAPH_DATABASES = ["Neo4j", "Memgraph", "Neptune", "FalkorDB", "AGE"] as const;

export const LOCATION_KINDS: readonly LocationKind[] = [
  { id: "local-folder", label: "File location", settings: FOLDER },
  { id: "caching-file-location", label: "Caching File location", settings: [...FOLDER, ...CACHING] },
  {
    id: "caching-database-location",
    label: "Caching Database location",
    hasDdl: true,
    settings: [
      { key: "connection", label: "Connection", type: "metadata", metadataKinds: ["rdbms"], required: true },
      { key: "schemaName", label: "Schema name", type: "text" },
      { key: "tableName", label: "Table name", type: "text", default: "hop_executions" },
      ...CACHING,
    ],
  },
  {
    id: "elastic-location",
    label: "Elastic location",
    hasIndex: true,
    settings: [
      URL,
      { key: "apiKey", label: "API key", type: "secret", help: IN_A_VARIABLE },
      INDEX,
      ...CACHING,
    ],
  },
  {
    id: "opensearch-location",
    label: "OpenSearch location",
    hasIndex: true,
    settings: [
      URL,
      { key: "username", label: "Username", type: "text" },
      { key: "password", label: "Password", type: "secret", help: IN_A_VARIABLE },
      INDEX,
      { key: "ignoreSsl", label: "Accept any certificate", type: "flag", default: false },
      ...CACHING,
    ],
  },
  {
    id: "neo4j-location",
    label: "Graph database location",
    hasDdl: true,
    settings: [
      {
        key: "connection",
        label: "Connection",
        type: "metadata",
        required: true,
        metadataKinds: [GRAPH_CONNECTION, "neo4j-connection", "rdbms"],
        help: "A graph database connection brings its own database and graph. Otherwise a PostgreSQL connection for AGE, and a Neo4j connection for the others.",
      },
      { key: "graphDatabase", label: "Database", type: "choice", choices: GRAPH_DATABASES, default: "Neo4j" },
      {
        key: "graphName",
        label: "Graph name",
        type: "text",
        help: "For FalkorDB and AGE; hop_executions if empty.",
      },
    ],
  },
  {
    id: "remote-location",
    label: "Remote location",
    settings: [
      { key: "server", label: "Hop Server", type: "metadata", metadataKinds: ["server"], required: true },
      { key: "location", label: "Location on the server", type: "text", required: true },
    ],
  },
];

/** The kind and the plugin's settings in the content of a metadata file. */
export function pluginOf(content: unknown): [kind: string, settings: unknown] {
  return Object.entries(member(content, "executionInfoLocation") ?? {})[0] ?? ["", {}];
}
