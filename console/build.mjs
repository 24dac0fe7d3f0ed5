// Writes the console into the Python package. `bundle.py` decides when.
import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename } from "node:path";
import { build } from "esbuild";

const OUT = "../woodox/serve/console/static";

const SHARED = {
  bundle: true,
  target: "es2023",
  minify: true,
  metafile: true,
  legalComments: "eof",
  logLevel: "warning",
};

await rm(OUT, { recursive: true, force: true });
const { metafile } = await build({
  ...SHARED,
  entryPoints: ["src/main.tsx", "src/icon.svg"],
  outdir: `${OUT}/assets`,
  entryNames: "[name]-[hash]",
  chunkNames: "[name]-[hash]",
  loader: { ".woff2": "file", ".svg": "copy" },
  splitting: true,
  format: "esm",
});
await writeFile(`${OUT}/licences.txt`, await licences(Object.keys(metafile.inputs)));
await writeFile(`${OUT}/index.html`, await page(metafile.outputs));
await report();

/** One script and one style sheet, which `woodox report` puts inside its page. */
async function report() {
  const { metafile } = await build({
    ...SHARED,
    entryPoints: { report: "src/report/main.tsx" },
    outdir: `${OUT}/report`,
    loader: { ".woff2": "dataurl" },
    format: "iife",
  });
  for (const path of Object.keys(metafile.outputs)) {
    // As the HTML standard advises for a script's strings and patterns.
    const text = (await readFile(path, "utf8")).replace(/(?<!\(\?)<!--/g, "\\x3C!--");
    if (/<!--|<\/(script|style)|[\0\r]/i.test(text))
      throw new Error(`${path} holds text that cannot stand inside a page.`);
    await writeFile(path, text);
  }
  const used = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
  await writeFile(`${OUT}/report/licences.txt`, await licences(used));
}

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
