// Writes the console into the Python package. `bundle.py` decides when.
import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename } from "node:path";
import { build } from "esbuild";

const OUT = "../woodox/serve/console/static";

await rm(OUT, { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: ["src/main.tsx", "src/icon.svg"],
  outdir: `${OUT}/assets`,
  entryNames: "[name]-[hash]",
  chunkNames: "[name]-[hash]",
  loader: { ".woff2": "file", ".svg": "copy" },
  bundle: true,
  splitting: true,
  format: "esm",
  target: "es2023",
  minify: true,
  metafile: true,
  legalComments: "eof",
  logLevel: "warning",
});
await writeFile(`${OUT}/licences.txt`, await licences(Object.keys(metafile.inputs)));
await writeFile(`${OUT}/index.html`, await page(metafile.outputs));

async function page(outputs) {
  const made = (source) => Object.keys(outputs).find((out) => outputs[out].entryPoint === source);
  const url = (path) => `assets/${basename(path)}`;
  const main = made("src/main.tsx");
  const icon = Object.keys(outputs).find((out) => out.endsWith(".svg"));
  const tags = [
    `<link rel="icon" href="${url(icon)}">`,
    `<link rel="stylesheet" href="${url(outputs[main].cssBundle)}">`,
    ...outputs[main].imports
      .filter(({ kind }) => kind === "import-statement")
      .map(({ path }) => `<link rel="modulepreload" href="${url(path)}">`),
    `<script type="module" src="${url(main)}"></script>`,
  ];
  return (await readFile("src/index.html", "utf8")).replace("<!-- assets -->", tags.join("\n"));
}

async function licences(inputs) {
  const folders = inputs.map((path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0]);
  const texts = [];
  for (const folder of [...new Set(folders.filter(Boolean))].sort()) {
    const { name, version } = JSON.parse(await readFile(`${folder}/package.json`, "utf8"));
    const file = (await readdir(folder)).find((each) => /^licen[cs]e/i.test(each));
    if (!file) throw new Error(`${name} has no licence file, so it cannot be shipped.`);
    texts.push(`${name} ${version}\n\n${await readFile(`${folder}/${file}`, "utf8")}`);
  }
  return texts.join(`\n${"-".repeat(80)}\n`);
}
