import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { readPipeline } from "../../src/pipeline/load";
import { resolvePath } from "../../src/pipeline/paths";
import { Variables } from "../../src/pipeline/variables";
import { parseXml } from "../../src/pipeline/xml";
import { folderWith, pipelineXml, savePipeline, sourceOf } from "../support/pipelines";

const DUMMY = { type: "Dummy" };
const SIMPLE = { transforms: { Zürich: DUMMY, B: DUMMY } };
const loadText = (content: string | Uint8Array) =>
  readPipeline(sourceOf(join(folderWith({ "p.hpl": content }), "p.hpl")));
const variablesJson = (values: Record<string, string>) => ({
  variables: Object.entries(values).map(([name, value]) => ({ name, value })),
});

describe("a file as people save it", () => {
  const text = pipelineXml(SIMPLE).replaceAll("><", ">\n<");
  test.each<[string, string | Uint8Array]>([
    ["with a byte-order mark", `\ufeff${text}`],
    ["with Windows line ends", text.replaceAll("\n", "\r\n")],
    ["in UTF-16", Buffer.from(`\ufeff${text.replace("UTF-8", "UTF-16")}`, "utf16le")],
    ["in the encoding that it declares", Buffer.from(text.replace("UTF-8", "ISO-8859-1"), "latin1")],
    ["with character references", text.replaceAll("ü", "&#xfc;")],
    ["with a licence comment", text.replace("<pipeline>", "<!-- a <!DOCTYPE> & more --><pipeline>")],
    ["with hops in another case", text.replace("<to>B", "<to>b")],
  ])("%s", (_, content) => {
    expect(loadText(content).graph.successors("Zürich")).toEqual(["B"]);
  });

  test("text keeps its spaces and escapes, and its line breaks are XML's", () => {
    const root = parseXml("<a><b> &amp;lt; &#13;</b><c><![CDATA[<&amp;>]]></c><d>x\r\ny</d><e>007</e></a>");
    expect(["b", "c", "d", "e"].map((tag) => root.text(tag))).toEqual([" &lt; \r", "<&amp;>", "x\ny", "007"]);
  });
});

describe("bad input names the file and the cause", () => {
  const bomb = `<!DOCTYPE p [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;"><!ENTITY x SYSTEM "file:///etc/hostname">]><pipeline>&b;&x;</pipeline>`;
  test.each<[string | Uint8Array, RegExp]>([
    ["<pipeline>\n<info>\n</pipeline>", /not readable XML: line 3/],
    ["", /not readable XML/],
    ["id;name\n1;a", /not readable XML/],
    [Buffer.from(pipelineXml(SIMPLE), "latin1"), /not readable XML: .*utf-8/],
    ["<workflow><name>w</name></workflow>", /This is a workflow/],
    ["<transformation/>", /root element is <transformation>/],
    [bomb, /DOCTYPE/],
    ["<pipeline>&nbsp;</pipeline>", /&nbsp; is not declared/],
    [`<pipeline>${"<a>".repeat(20_000)}${"</a>".repeat(20_000)}</pipeline>`, /not readable XML: .*nested/],
    [pipelineXml({ transforms: { A: DUMMY, a: DUMMY }, hops: [] }), /Two transforms are named "a"/],
    [
      pipelineXml({ transforms: { S: DUMMY, A: DUMMY, B: DUMMY }, hops: ["S > A > B > A"] }),
      /cycle: "A" → "B" → "A"/,
    ],
  ])("%#: %.40s", (content, cause) => {
    expect(() => loadText(content)).toThrow(new RegExp(`p\\.hpl: .*${cause.source}`));
  });

  test("a missing file, a folder, and a misspelt transform", () => {
    expect(() => readPipeline(sourceOf(join(folderWith(), "no.hpl")))).toThrow(/no\.hpl does not exist/);
    expect(() => readPipeline(sourceOf(join(folderWith({ "a.hpl/b": "" }), "a.hpl")))).toThrow(/is a folder/);
    expect(() => loadText(pipelineXml(SIMPLE)).graph.get("zurich")).toThrow(
      'no transform "zurich". Did you mean "Zürich"?',
    );
  });

  test("a disabled hop closes no cycle", () => {
    expect(
      loadText(pipelineXml({ transforms: { A: DUMMY, B: DUMMY }, hops: ["A > B x A"] })).graph.order,
    ).toEqual(["A", "B"]);
  });
});

describe("variables", () => {
  const variables = new Variables(
    new Map(Object.entries({ A: "a", NESTED: "${A}/b", LOOP: "${BACK}", BACK: "${LOOP}", DOLLAR: "$&" })),
  );

  test("resolve in all of Hop's forms, and stay when unset", () => {
    expect(variables.resolve("${NESTED} %%A%% $[09,41] ${NONE} ${DOLLAR} ${")).toBe(
      "a/b a \tA ${NONE} $& ${",
    );
    expect(() => variables.resolve("${LOOP}")).toThrow("LOOP → BACK → LOOP");
  });

  test("in a path must be set, and paths are local", () => {
    const path = (setting: string) => resolvePath(setting, variables, "/cwd");
    expect(["${NESTED}\\c.csv", "file:///x/a%20b/#1.csv", "/x/../y"].map(path)).toEqual([
      "/cwd/a/b/c.csv",
      "/x/a b/#1.csv",
      "/y",
    ]);
    expect(() => path("${DATA}/c.csv")).toThrow('The variable DATA in the path "${DATA}/c.csv" is not set');
    expect(() => path("s3://bucket/c.csv")).toThrow("uses s3:");
    expect(() => path("zip:file:///a.zip!b")).toThrow("uses zip:");
  });

  test("a parameter beats a variable, which beats a default that is not empty", () => {
    const file = savePipeline(
      { ...SIMPLE, parameters: { GIVEN: "default", SET: "default", BLANK: "", PLAIN: "default" } },
      {
        "project-config.json": JSON.stringify({
          config: variablesJson({ GIVEN: "project", SET: "project", BLANK: "project" }),
        }),
      },
    );
    const loaded = readPipeline(sourceOf(file, { parameters: { GIVEN: "given", EXTRA: "extra" } }));
    expect(loaded.variables.resolve("${GIVEN},${SET},${BLANK},${PLAIN},${EXTRA}")).toBe(
      "given,project,,default,extra",
    );
  });

  test("Hop's own variables have their defaults, which beat a parameter's", () => {
    const parameters = { HOP_AGGREGATION_ALL_NULLS_ARE_ZERO: "Y", HOP_DEFAULT_DATE_FORMAT: "yyyy" };
    const file = savePipeline({ ...SIMPLE, parameters });
    const text =
      "${HOP_AGGREGATION_ALL_NULLS_ARE_ZERO},${HOP_DEFAULT_DATE_FORMAT},${HOP_JSON_INPUT_INCLUDE_NULLS},${HOP_SYSTEM_HOSTNAME}";
    expect(readPipeline(sourceOf(file)).variables.resolve(text)).toBe("N,yyyy,Y,");
    const given = {
      parameters: { HOP_AGGREGATION_ALL_NULLS_ARE_ZERO: "Y" },
      variables: { HOP_JSON_INPUT_INCLUDE_NULLS: "N" },
    };
    expect(readPipeline(sourceOf(file, given)).variables.resolve(text)).toBe("Y,yyyy,N,");
  });
});

describe("projects", () => {
  const project = (settings: object, values: Record<string, string>) =>
    JSON.stringify({ ...settings, config: variablesJson(values) });
  const root = folderWith({
    "hop/config/hop-config.json": JSON.stringify({
      ...variablesJson({ FROM_HOP: "hop", A: "hop" }),
      projectsConfig: {
        projectConfigurations: [
          { projectName: "base", projectHome: "config/projects/base" },
          { projectName: "parcels", projectHome: "../my, project" },
        ],
        lifecycleEnvironments: [
          { name: "dev", projectName: "parcels", configurationFiles: ["${PROJECT_HOME}/dev.json"] },
        ],
      },
    }),
    "hop/config/projects/base/project-config.json": project({}, { A: "parent", B: "parent", C: "parent" }),
    "hop/config/projects/base/metadata/rdbms/shared.json": '{"from":"parent"}',
    "hop/config/projects/base/metadata/rdbms/own.json": '{"from":"parent"}',
    "my, project/project-config.json": `\ufeff${project({ parentProjectName: "base" }, { C: "project" })}`,
    "my, project/dev.json": JSON.stringify(variablesJson({ B: "dev", C: "dev" })),
    "my, project/metadata/rdbms/own.json": '{"from":"project"}',
    "my, project/metadata/rdbms/broken.json": '{\n"password": canary}',
    "my, project/sub/p.hpl": pipelineXml(SIMPLE),
  });
  const home = join(root, "my, project");
  const load = (options = {}) => readPipeline(sourceOf(join(home, "sub/p.hpl"), options));
  const hopConfigFolder = join(root, "hop/config");

  test("a project's home may be a file: URI", () => {
    const projectConfigurations = [{ projectName: "by URI", projectHome: pathToFileURL(home).href }];
    const config = folderWith({
      "hop-config.json": JSON.stringify({ projectsConfig: { projectConfigurations } }),
    });
    expect(load({ hopConfigFolder: config }).variables.get("HOP_PROJECT_NAME")).toBe("by URI");
  });

  test("the later wins: Hop, parent, environment, project", () => {
    const { variables, metadata } = load({ hopConfigFolder, environment: "dev" });
    expect(variables.resolve("${FROM_HOP} ${A} ${B} ${C} ${HOP_PROJECT_NAME} ${HOP_ENVIRONMENT_NAME}")).toBe(
      "hop parent dev project parcels dev",
    );
    expect(variables.get("PROJECT_HOME")).toBe(home);
    expect([metadata.get("rdbms", "own"), metadata.get("rdbms", "shared")]).toEqual([
      { from: "project" },
      { from: "parent" },
    ]);
  });

  test("an absent parent matters only when something of it is needed", () => {
    const { variables, metadata } = load({ environment: "../dev.json" });
    expect(variables.resolve("${A} ${B} ${C}")).toBe("${A} dev project");
    expect(() => metadata.get("rdbms", "shared")).toThrow(
      /no rdbms named "shared".*parent project "base", which is not on this machine/,
    );
  });

  test("Hop's internal variables lead back to the pipeline's folder", () => {
    const { variables } = load();
    expect(
      resolvePath("${Internal.Entry.Current.Folder}/${Internal.Pipeline.Filename.Name}", variables, "/"),
    ).toBe(join(home, "sub/p.hpl"));
  });

  test("faults are named, without what stands in the file", () => {
    expect(() => load({ hopConfigFolder, environment: "prod" })).toThrow(
      'no environment "prod". Hop knows "dev"',
    );
    expect(() => load({ project: join(root, "nowhere") })).toThrow(/project folder .*nowhere does not exist/);
    expect(() => load().metadata.get("rdbms", "broken")).toThrow(
      /broken\.json is not valid JSON( at line 2)?\.$/,
    );
  });
});
