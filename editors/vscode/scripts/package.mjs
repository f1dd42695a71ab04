// Builds irlsp.vsix for this platform, with the server inside: the program in $IRLSP, or else a release build.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { arch, env, platform } from "node:process";
import { createVSIX } from "@vscode/vsce";
import { inputs } from "./build.mjs";
import { notices } from "./notices.mjs";

function buildServer() {
  const command = ["build", "--release", "--package", "irlsp", "--message-format", "json-render-diagnostics"];
  const output = execFileSync("cargo", command, {
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
    maxBuffer: Infinity,
  });
  const messages = output
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  return messages.findLast((message) => message.executable).executable;
}

mkdirSync("server", { recursive: true });
copyFileSync(env.IRLSP ?? buildServer(), platform === "win32" ? "server/irlsp.exe" : "server/irlsp");
for (const licence of ["LICENSE-MIT", "LICENSE-APACHE"]) copyFileSync(`../../${licence}`, `dist/${licence}`);
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", notices(inputs));
await createVSIX({
  packagePath: "irlsp.vsix",
  target: `${platform}-${arch}`,
  dependencies: false,
  allowMissingRepository: true,
  skipLicense: true,
});
