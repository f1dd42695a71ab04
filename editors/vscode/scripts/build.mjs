// Bundles the extension, its layout thread and its webview into dist/.
import { build } from "esbuild";

const common = { bundle: true, minify: true, outdir: "dist", logLevel: "warning" };
await build({
  ...common,
  entryPoints: { extension: "src/extension.ts" },
  platform: "node",
  external: ["vscode"],
});
await build({
  ...common,
  entryPoints: { layout: "src/graph/layout.ts" },
  platform: "node",
  format: "esm",
  outExtension: { ".js": ".mjs" },
});
await build({ ...common, entryPoints: ["webview/graph.ts", "webview/graph.css"] });
