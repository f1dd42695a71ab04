// Bundles the extension, its layout thread and its webview into dist/.
import { build } from "esbuild";

const common = { bundle: true, minify: true, metafile: true, outdir: "dist", logLevel: "warning" };
const bundles = [
  { entryPoints: { extension: "src/extension.ts" }, platform: "node", external: ["vscode"] },
  { entryPoints: { layout: "src/graph/layout.ts" }, platform: "node", format: "esm", outExtension: { ".js": ".mjs" } },
  { entryPoints: ["webview/graph.ts", "webview/graph.css"] },
];
const results = await Promise.all(bundles.map((bundle) => build({ ...common, ...bundle })));

/** The path of every file that went in. */
export const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
