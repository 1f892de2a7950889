// A Hop project that both engines can run.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { XMLBuilder } from "fast-xml-parser";
import { measureCommand } from "./measure.mjs";

export const WITHOUT_HOP = process.env.HOP_HOME ? undefined : "HOP_HOME names no Hop";

export class Project {
  constructor(folder) {
    this.folder = folder;
    this.write("project-config.json", {
      metadataBaseFolder: "${PROJECT_HOME}/metadata",
      parentProjectName: "",
    });
    this.write("metadata/pipeline-run-configuration/local.json", {
      name: "local",
      engineRunConfiguration: { Local: { rowset_size: "10000" } },
    });
    const projectConfigurations = [
      { projectName: "bench", projectHome: folder, configFilename: "project-config.json" },
    ];
    this.write("config/hop-config.json", { projectsConfig: { enabled: true, projectConfigurations } });
  }

  write(name, content) {
    const path = join(this.folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
    return path;
  }

  /** Each of `chains` lists transforms that follow one another. */
  pipeline(name, transforms, ...chains) {
    const hop = chains.flatMap((chain) =>
      chain.slice(1).map((to, index) => ({ from: chain[index], to, enabled: "Y" })),
    );
    const transform = Object.entries(transforms).map(([name, settings]) => ({
      name,
      copies: 1,
      ...settings,
    }));
    return this.write(
      `${name}.hpl`,
      new XMLBuilder().build({ pipeline: { info: { name }, order: { hop }, transform } }),
    );
  }

  /** Hop's "Serialize to file", and the file that it writes. */
  get serializer() {
    return { type: "CubeOutput", file: { name: this.binaryFile } };
  }

  get binaryFile() {
    return join(this.folder, "rows.cube");
  }

  /** Measures `hop-run`. */
  runOnHop(pipeline) {
    const script = join(process.env.HOP_HOME, "hop-run.sh");
    return measureCommand(script, ["-j", "bench", "-r", "local", "-l", "Minimal", "-f", pipeline], {
      env: { HOP_CONFIG_FOLDER: join(this.folder, "config"), HOP_AUDIT_FOLDER: join(this.folder, "audit") },
    });
  }
}

const MASKS = { Integer: "#", Number: "#.#", Date: "yyyy-MM-dd" };

/** `types` is by field name. */
export function csvInput(filename, types, settings = {}) {
  const field = Object.entries(types).map(([name, type]) => ({ name, type, format: MASKS[type] ?? "" }));
  const dialect = { separator: ",", enclosure: '"', header: "Y", encoding: "UTF-8", buffer_size: 50000 };
  return { type: "CSVInput", filename, ...dialect, fields: { field }, ...settings };
}
