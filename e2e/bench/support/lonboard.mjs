// GeoPandas and lonboard, in a virtual environment of their own.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { npm } from "../../../scripts/lib/commands.mjs";
import { findPython } from "../../../scripts/lib/jupyter.mjs";
import { GEOPANDAS } from "./geopandas.mjs";

export const PEER_KERNEL = "lonboard";
const FROM_PYPI = [
  "lonboard==0.16.0",
  "anywidget==0.9.21",
  ...GEOPANDAS,
  "ipywidgets==8.1.9",
  "ipykernel==7.4.0",
];
/** What that lonboard loads from a CDN. */
const FROM_NPM = ["parquet-wasm@0.7.1", "@geoarrow/geoarrow-js@0.3.0"];
const CDN_FILE = /^https:\/\/cdn\.jsdelivr\.net\/npm\/(.+?)@[\d.]+\/(.+)$/;

const TO_GEOPARQUET = `import sys, geopandas, pandas
rows = pandas.read_csv(sys.argv[1], sep=";")
shapes = geopandas.GeoSeries.from_wkt(rows.pop("geometry").str.removeprefix("SRID=2056;"), crs=2056)
geopandas.GeoDataFrame(rows, geometry=shapes).to_crs(4326).to_parquet(sys.argv[2])`;

const run = ([program, ...args]) => execFileSync(program, args, { stdio: "pipe" });

export class Lonboard {
  /** Installs it into the folder, unless that was done before. */
  constructor(data) {
    const versions = createHash("sha256")
      .update(String([FROM_PYPI, FROM_NPM]))
      .digest("hex");
    this.folder = join(data, `lonboard-${versions.slice(0, 8)}`);
    this.python = join(this.folder, process.platform === "win32" ? "Scripts" : "bin", "python");
    /** Its kernel and its JupyterLab extensions. */
    this.jupyterPath = join(this.folder, "share", "jupyter");
    const stamp = join(this.folder, "installed");
    if (existsSync(stamp)) return;
    run([...findPython(), "-m", "venv", "--clear", this.folder]);
    run([this.python, "-m", "pip", "install", ...FROM_PYPI]);
    run([this.python, "-m", "ipykernel", "install", "--sys-prefix", "--name", PEER_KERNEL]);
    run(npm("install", "--prefix", this.folder, "--ignore-scripts", "--legacy-peer-deps", ...FROM_NPM));
    writeFileSync(stamp, "");
  }

  /** The parcels of a CSV file, already in the longitudes and latitudes that lonboard draws. */
  geoParquetOf(csv) {
    const path = csv.replace(/csv$/, "geo.parquet");
    if (!existsSync(path)) run([this.python, "-c", TO_GEOPARQUET, csv, path]);
    return path;
  }

  /**
   * Stands in for the CDN. The page's promise `allDrawn` waits for the first frame with as many triangles, and
   * gives the seconds since the very first one was drawn.
   */
  async prepare(page, triangles) {
    await page.route(CDN_FILE, (route) => {
      const [, name, file] = CDN_FILE.exec(route.request().url());
      return route.fulfill({ path: join(this.folder, "node_modules", name, file) });
    });
    await page.addInitScript(countTriangles, triangles);
  }
}

function countTriangles(wanted) {
  const { promise, resolve } = Promise.withResolvers();
  globalThis.allDrawn = promise;
  const { prototype } = globalThis.WebGL2RenderingContext;
  let [triangles, firstDraw] = [0, 0];
  const endFrame = (gl) => {
    if (triangles === wanted) {
      // Reading a pixel waits until the drawing is done.
      gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
      resolve((performance.now() - firstDraw) / 1000);
    }
    triangles = 0;
  };
  for (const name of ["drawElements", "drawElementsInstanced"]) {
    const draw = prototype[name];
    prototype[name] = function (mode, vertices, ...rest) {
      firstDraw ||= performance.now();
      if (triangles === 0) queueMicrotask(() => endFrame(this));
      triangles += vertices / 3;
      draw.call(this, mode, vertices, ...rest);
    };
  }
}
