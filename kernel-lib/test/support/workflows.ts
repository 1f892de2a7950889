import { LOCAL_RUN } from "./executors";
import { xml } from "./pipelines";

export type ActionSpec = { type: string; [setting: string]: unknown };

export interface WorkflowSpec {
  /** By name. "Start" is added. */
  actions: Record<string, ActionSpec>;
  /** Chains such as "A > B + C - D": always, on success, on failure. By default all in turn, whatever happens. */
  hops?: string[];
  parameters?: Record<string, string>;
}

export const PROJECT = {
  "project-config.json": "{}",
  ...LOCAL_RUN,
  "metadata/workflow-run-configuration/local.json": JSON.stringify({
    name: "local",
    engineRunConfiguration: { Local: {} },
  }),
};

export function workflowXml({ actions, hops, parameters = {} }: WorkflowSpec) {
  const all = { Start: { type: "SPECIAL" }, ...actions };
  const hop = (hops ?? [Object.keys(all).join(" > ")]).flatMap((chain) => {
    const parts = chain.split(/ ([>+-]) /);
    return parts.flatMap((sign, at) =>
      at % 2
        ? {
            from: parts[at - 1],
            to: parts[at + 1],
            enabled: true,
            evaluation: sign !== "-",
            unconditional: sign === ">",
          }
        : [],
    );
  });
  const parameter = Object.entries(parameters).map(([name, default_value]) => ({ name, default_value }));
  const action = Object.entries(all).map(([name, settings], index) => ({
    name,
    xloc: 100 + 150 * index,
    yloc: 100,
    ...settings,
  }));
  return `<?xml version="1.0" encoding="UTF-8"?>\n${xml({
    workflow: {
      name_sync_with_filename: true,
      name: "test",
      parameters: { parameter },
      actions: { action },
      hops: { hop },
    },
  })}`;
}

/** Each parameter is written as NAME=field or NAME:value. */
export function calling(file: string, settings: object = {}, ...parameters: string[]): ActionSpec {
  const parameter = parameters.map((line) => {
    const [, name, sign, text] = /^(\w+)([=:])(.*)$/.exec(line)!;
    return { name, [sign === "=" ? "stream_name" : "value"]: text };
  });
  const { pass_all_parameters = true, ...rest } = settings as { pass_all_parameters?: boolean };
  return {
    type: file.endsWith(".hwf") ? "WORKFLOW" : "PIPELINE",
    filename: `\${PROJECT_HOME}/${file}`,
    run_configuration: "local",
    wait_until_finished: true,
    loglevel: "Basic",
    parameters: { pass_all_parameters, parameter },
    ...rest,
  };
}

export const setting = (values: Record<string, string>, variable_type = "CURRENT_WORKFLOW"): ActionSpec => ({
  type: "SET_VARIABLES",
  replacevars: true,
  fields: {
    field: Object.entries(values).map(([variable_name, variable_value]) => ({
      variable_name,
      variable_value,
      variable_type,
    })),
  },
});

export const scripting = (script: string): ActionSpec => ({ type: "EVAL", script });
export const running = (sql: string, settings = {}): ActionSpec => ({
  type: "SQL",
  connection: "db",
  sql,
  ...settings,
});
export const logging = (logmessage: string): ActionSpec => ({
  type: "WRITE_TO_LOG",
  loglevel: "Basic",
  logsubject: "Log",
  logmessage,
});
