import fc from "fast-check";
import { fileLine, inputFields, olderFileList } from "../support/input-files";
import { grid } from "../support/pipelines";
import { oneOf } from "./support/arbitraries";
import { type Case, compareWithHop, generated, OLD_FORM, PROJECT_FOLDER } from "./support/differential";
import { withErrorHop } from "./support/cases";

const FACTS = {
  include: true,
  include_field: "file",
  rownum: true,
  rownum_field: "n",
  sizeFieldName: "size",
  hiddenFieldName: "hidden",
};

/** "Type path", or a path alone. */
const paths = (...specs: string[]) =>
  inputFields(
    ...specs.map((spec, index): [string, object] => {
      const [, type = "String", path] = /^(?:([A-Z]\w+) )?(.*)$/.exec(spec)!;
      return [`f${index}:${type}`, { path }];
    }),
  );
const JSON_INPUT = {
  type: "JsonInput",
  ignoreMissingPath: true,
  defaultPathLeafToNull: true,
  doNotFailIfNoFile: true,
};

function json(content: string, fields: object, settings: object = {}, rest: Partial<Case> = {}): Case {
  const Read = { ...JSON_INPUT, file: fileLine("in.json"), fields, ...settings };
  return { transforms: { Read }, ...rest, files: { "in.json": content, ...rest.files } };
}

function jsonInField(texts: (string | null)[], fields: object, settings: object = {}, type = "String"): Case {
  const Source = grid(
    [`text:${type}`, "k:Integer"],
    texts.map((text, index) => [text, index]),
  );
  return {
    transforms: {
      Source,
      Read: { ...JSON_INPUT, IsInFields: true, valueField: "text", fields, ...settings },
    },
  };
}

const SHOP = `{"shop":{"name":"A/ü–","2":1,"1":2,"items":[
  {"id":1,"price":1.50,"tags":["a","b"],"big":9007199254740993,"in":{"id":7}},
  {"id":2,"price":12345678901234567890.123,"tags":[],"note":null},
  {"id":"3","price":1e3,"tags":["c"],"ok":true}]}}`;

const step = oneOf(
  ...[
    ".shop",
    ".items",
    ".items",
    ".id",
    ".tags",
    "['id','ok']",
    ".*",
    "[*]",
    ".[*]",
    "..id",
    "..items",
    "..tags",
    "..*",
    "..[*]",
    "..[0]",
  ],
  ...[
    "[0]",
    "[-1]",
    "[0,2]",
    "[1:]",
    "[:-1]",
    "[-2:2]",
    "[?(@.ok)]",
    "[?(!@.note)]",
    "..[?(@.id > 1)]",
    "[?(@.id == 3)]",
  ],
  ...[
    "[?(@.id != '1' && @.price < 2000)]",
    "[?(@.id in [1,'3'])]",
    "[?(@.tags.length() > 0 || @.note == null)]",
    "[?(@.id =~ /[23]/)]",
  ],
);
const anyPath = fc
  .record({
    start: oneOf("$", "$.shop", "$.shop.items", "$.shop.items", "$.shop.items[*]"),
    steps: fc.array(step, { maxLength: 2 }),
    leaf: fc.boolean(),
  })
  .map(({ start, steps, leaf }) =>
    json(SHOP, paths(start + steps.join("")), { defaultPathLeafToNull: leaf }),
  );

const scrambledJson = fc
  .array(
    oneOf(
      '"a":1',
      '"a":"x\\n\\q"',
      "a:b c",
      "'a':'y'",
      ",",
      ",",
      " ",
      '"a":[1,,2.0,]',
      '"a":01',
      '"a":-1.5e2',
      '"a":1x',
      '"a":{}',
      "}",
      '"a":nul',
    ),
    { maxLength: 3 },
  )
  .map((pieces) => json(`{${pieces.join("")}}`, paths("$.a", "$")));

/** "Type xpath", or an XPath alone. */
const xpaths = (...specs: (string | [string, object])[]) =>
  inputFields(
    ...specs.map((spec, index): [string, object] => {
      const [label, settings] = typeof spec === "string" ? [spec, {}] : spec;
      const [, type = "String", xpath] = /^(?:([A-Z]\w+) )?(.*)$/.exec(label)!;
      return [`f${index}:${type}`, { xpath, element_type: "node", result_type: "valueof", ...settings }];
    }),
  );
const MARKUP = { result_type: "singlenode" };

function xml(
  content: string | Uint8Array,
  loopxpath: string,
  fields: object,
  settings: object = {},
  rest: Partial<Case> = {},
): Case {
  const Read = { type: "getXMLData", file: fileLine("in.xml"), loopxpath, fields, ...settings };
  return { transforms: { Read }, ...rest, files: { "in.xml": content, ...rest.files } };
}

const LIST = `<?xml version="1.0"?>\r\n<r v="9"><!-- c --><i id="1"><n> a &amp; b </n><p>1.5</p><e/></i>\r\n<i id="2"><n><![CDATA[<x>]]>y<!--z--></n><p>x</p><s><i id="3"/></s></i><i id="9007199254740993" q='"&lt;'/></r>`;
const SPACED = `<r xmlns="urn:a" xmlns:g="urn:g"><i g:id="1"><n>a</n><g:p>1</g:p></i><i><n>b</n><s xmlns="urn:s"><t>c</t></s></i></r>`;

const anyXPath = fc
  .record({
    loop: oneOf("/r/i", "r/i", "//i", "/r/*[@id > 1]", "/r", "//@id", "/r/i[last()]"),
    xpath: oneOf(
      ".",
      "n",
      "@id",
      "../@v",
      "..",
      "/r/i[2]/p",
      "count(*)",
      "name()",
      "concat(@id, '-', p)",
      "p * 2",
      "*[last()]",
      "boolean(e)",
      "following-sibling::i/@id",
      "normalize-space(n)",
      "p/text()",
      ".//i/@id",
      "comment()",
    ),
    result_type: oneOf("valueof", "valueof", "singlenode"),
    trim_type: oneOf("none", "both"),
    repeat: fc.boolean(),
    ignorecomments: fc.boolean(),
  })
  .map(({ loop, xpath, ignorecomments, ...settings }) =>
    xml(LIST, loop, xpaths([xpath, settings]), { ignorecomments }),
  );

compareWithHop({
  "JSON types": json(
    SHOP,
    paths(
      "Integer $.shop.items[*].id",
      "BigNumber $.shop.items.[*].price",
      "Number shop.items[*].price",
      "$.shop.items[*].price",
      "Integer $.shop.items[*].big",
      "Boolean $.shop.items[*].ok",
      "JSON $.shop.items[*].tags",
    ),
    FACTS,
  ),
  "JSON exact numbers": json(
    SHOP,
    paths("Integer $.shop.items[*].big", "BigNumber $.shop.items[*].price", "$.shop.items[*].tags"),
    FACTS,
  ),
  "JSON uneven paths": json(SHOP, paths("$.shop.items[*].id", "$.shop.name"), {}, { fails: true }),
  "JSON missing path": json(SHOP, paths("$.none"), { ignoreMissingPath: false }, { fails: true }),
  "JSON limit and repeat": json(SHOP, inputFields(["b", { path: "$.shop.items[*].big", repeat: true }]), {
    limit: 2,
  }),
  "JSON with a mark": json(`\ufeff${SHOP}`, paths("$.shop.name")),
  "JSON array at the root": json('[{"a":1},{"a":2}]', paths("$.[*].a", "$[*].a")),
  "JSON lines": json('{"a":1}\n{"a":2}\n', paths("$.a")),
  "JSON cut short": json('{"a":[1,', paths("$.a"), {}, { fails: true }),
  "JSON empty file": json("", paths("$.a"), {}, { fails: true }),
  "JSON ignored empty file": json("", paths("$.a"), { IsIgnoreEmptyFile: true }),
  "JSON missing file": json("", paths("$.a"), { file: fileLine("no") }),
  "JSON no file": json("", paths("$.a"), { file: fileLine("no"), doNotFailIfNoFile: false }, { fails: true }),
  "JSON file that must exist": json(
    SHOP,
    paths("$.shop.name"),
    { doNotFailIfNoFile: false },
    { fails: true },
  ),
  "JSON newer file list": json(SHOP, paths("$.shop.name"), {
    file: undefined,
    files: { file: [fileLine("in.json"), fileLine("in.json")] },
  }),
  "JSON older file list": json(
    SHOP,
    paths("$.shop.name"),
    { file: olderFileList("in.json", "in.json") },
    OLD_FORM,
  ),
  "JSON file after one row": (({ transforms, files }) => ({
    transforms: { One: grid(["k"], [["v"]]), ...transforms },
    files,
  }))(json(SHOP, paths("$.shop.items[*].id"))),
  "JSON in a field": jsonInField(['{"a":[1,2]}', null, "[]"], paths("Integer $.a[*]"), {
    removeSourceField: true,
    rownum: true,
    rownum_field: "n",
  }),
  "JSON in a typed field": jsonInField(
    ['{"a":[{"b":"x/y","c":1.50},{"b":null,"c":{"d":"/"}}]}', null],
    paths("$.a[*].b", "$.a[*].c"),
    {},
    "JSON",
  ),
  "JSON errors": withErrorHop(jsonInField(['{"a":[1,"x",3]}', "{", '{"a":[4]}'], paths("Integer $.a[*]"))),
  "JSON files in a field": {
    ...withErrorHop(
      jsonInField([`${PROJECT_FOLDER}/a`, `${PROJECT_FOLDER}/no`], paths("$.a"), {
        IsAFile: true,
        include: true,
        include_field: "file",
      }),
    ),
    files: { a: '{"a":1}' },
  },
  ...generated("JSON path", 100, anyPath),
  ...generated("JSON syntax", 30, scrambledJson),

  "XML types": xml(
    LIST,
    "/r/i",
    xpaths(
      "Integer @id",
      ["id", { element_type: "Attribute" }],
      ["id", { element_type: "attribut" }],
      ["n", { trim_type: "both" }],
    ),
    FACTS,
  ),
  "XML older list of two files": xml(
    LIST,
    "/r",
    xpaths("@v"),
    {
      file: olderFileList("in.xml", "in.xml"),
    },
    OLD_FORM,
  ),
  "XML older attribute": xml(LIST, "/r/i", xpaths(["id", { element_type: "attribut" }]), {}, OLD_FORM),
  "XML list of two files": xml(LIST, "/r", xpaths("@v"), { file: [fileLine("in.xml"), fileLine("in.xml")] }),
  "XML text around an entity": xml(LIST, "/r/i", xpaths("n/text()")),
  "XML errors": withErrorHop(xml(LIST, "/r/i", xpaths("@id", "Number p", "n"), { limit: 2 })),
  "XML malformed": { ...withErrorHop(xml("<r><i></r>", "/r/i", xpaths("."))), fails: true },
  "XML with a DOCTYPE": xml(
    '<!DOCTYPE r [<!ENTITY e "x">]><r>&e;</r>',
    "/r",
    xpaths("."),
    {},
    { fails: true },
  ),
  "XML with a mark": xml("\ufeff<r>ü</r>", "/r", xpaths(".")),
  "XML that declares Latin-1": xml(
    Buffer.from('<?xml version="1.0" encoding="ISO-8859-1"?><r>ü</r>', "latin1"),
    "/r",
    xpaths("."),
    {},
    { fails: true },
  ),
  "XML set to Latin-1": xml(Buffer.from("<r>ü</r>", "latin1"), "/r", xpaths("."), { encoding: "ISO-8859-1" }),
  "XML pruned": xml(LIST, "/r/i", xpaths("@id", "../@v", "count(../i)"), { prunePath: "/r/i" }),
  "XML pruned above the loop": xml(LIST, "/r/i/*", xpaths("name()", "../@id"), {
    prunePath: "/r/i",
    limit: 4,
  }),
  "XML token": xml(LIST, "/r/i", xpaths("Integer @id", "/r/i[@id=@_f0-]/p"), { usetoken: true }),
  "XML namespaces ignored": xml(SPACED, "/r/i", xpaths("n")),
  "XML prefixes": xml(SPACED, "/*/*", xpaths("g:p", "@g:id", "*[local-name()='n']", [".", MARKUP])),
  "XML namespace aware": xml(SPACED, "/r/i", xpaths("n", "g:p", "@g:id", "s/t", "../i/n", ["s", MARKUP]), {
    namespaceaware: true,
  }),
  "XML in a field": withErrorHop({
    transforms: {
      Source: grid(["text"], [["<r><i>1</i><i>2</i></r>"], [null], ["<r"], ["<r/>"]]),
      Read: {
        type: "getXMLData",
        IsInFields: true,
        XmlField: "text",
        loopxpath: "/r/i",
        fields: xpaths("Integer ."),
        include: true,
        include_field: "file",
      },
    },
  }),
  "XML files in a field": {
    transforms: {
      Source: grid(["name"], [[`${PROJECT_FOLDER}/in.xml`]]),
      Read: {
        type: "getXMLData",
        IsInFields: true,
        IsAFile: true,
        XmlField: "name",
        loopxpath: "/r/i",
        fields: xpaths("@id"),
        ...FACTS,
      },
    },
    files: { "in.xml": LIST },
  },
  ...generated("XPath", 60, anyXPath),
});
