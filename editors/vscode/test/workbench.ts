// A real VS Code (code-server, in Chromium) with irlsp.vsix installed, and the few ways in which tests use it.
import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { chromium, type Browser, type FrameLocator, type Locator, type Page } from "playwright-core";

const WINDOW = { width: 1280, height: 780 };
const TIMEOUT_MS = Number(process.env.TEST_TIMEOUT_MS ?? 60_000);

const QUIET_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.activityBar.location": "hidden",
  "workbench.colorTheme": "Dark Modern",
  "workbench.tips.enabled": false,
  "chat.disableAIFeatures": true,
  "telemetry.telemetryLevel": "off",
  "breadcrumbs.enabled": false,
  "editor.minimap.enabled": false,
  "editor.fontFamily": "DejaVu Sans Mono",
  "editor.fontSize": 13,
  "editor.stickyScroll.enabled": false,
  "editor.quickSuggestions": { other: "off" },
  "editor.scrollBeyondLastLine": false,
  "security.workspace.trust.startupPrompt": "never",
  "workbench.quickOpen.closeOnFocusLost": false,
  "editor.lightbulb.enabled": "off",
  "files.autoSave": "off",
  "files.hotExit": "off",
};

/** Matches text in an editor, where spaces are no-break spaces. */
function spaced(text: string): RegExp {
  return new RegExp(text.replace(/[^\w ]/g, "\\$&").replaceAll(" ", "\\s+"));
}

/** For what the editor gives no sign of: tries until it works, and allows each try more time than the last. */
export async function eventually(attempt: (timeout: number) => Promise<void>): Promise<void> {
  const deadline = Date.now() + TIMEOUT_MS;
  for (let tries = 1; ; tries++) {
    try {
      await attempt(2000 * tries);
      return;
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await setTimeout(100);
    }
  }
}

export class Workbench {
  private constructor(
    private readonly home: string,
    private readonly server: ChildProcess,
    private readonly browser: Browser,
    readonly page: Page,
  ) {}

  /** `$EDITOR_TOOLS` is a folder of programs that has code-server and the Node that it needs. */
  static async start(files: Record<string, string>, { trusted = true } = {}): Promise<Workbench> {
    const home = mkdtempSync(join(tmpdir(), "irlsp-vscode-"));
    const folder = join(home, "project");
    cpSync("../fixtures", folder, { recursive: true });
    const settings = {
      ".vscode/settings.json": "{}",
      "../data/Machine/settings.json": "{}",
      "../data/User/settings.json": JSON.stringify(QUIET_SETTINGS),
    };
    for (const [name, text] of Object.entries({ ...settings, ...files })) {
      mkdirSync(join(folder, name, ".."), { recursive: true });
      writeFileSync(join(folder, name), text);
    }

    const PATH = [process.env.EDITOR_TOOLS, process.env.PATH].filter(Boolean).join(delimiter);
    const env = { PATH, HOME: home, EXTENSIONS_GALLERY: "{}", LANG: "C.UTF-8" };
    const folders = ["--user-data-dir", join(home, "data"), "--extensions-dir", join(home, "extensions")];
    execFileSync("code-server", [...folders, "--install-extension", "irlsp.vsix"], { env });
    const flags = ["telemetry", "update-check", "proxy", ...(trusted ? ["workspace-trust"] : [])].map(
      (name) => `--disable-${name}`,
    );
    const server = spawn("code-server", [...folders, ...flags, "--bind-addr", "127.0.0.1:0", "--auth", "none"], {
      env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    const stop = () => {
      if (server.pid && server.exitCode === null && !server.signalCode) process.kill(-server.pid, "SIGKILL");
    };
    process.on("exit", stop);
    let address: string | undefined;
    for await (const line of createInterface(server.stdout)) {
      address = /HTTP server listening on (\S+)/.exec(line)?.[1];
      if (address) break;
    }
    if (!address) throw new Error("code-server did not start");
    server.stdout.resume();

    const browser = await chromium.launch({
      executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
      args: ["--disable-lcd-text"],
    });
    const page = await browser.newPage({ viewport: WINDOW });
    page.setDefaultTimeout(TIMEOUT_MS);
    await page.goto(`${address}?folder=${folder}`, { timeout: 120_000 });
    await page.getByRole("treeitem", { name: "sum.ll" }).waitFor({ timeout: 120_000 });
    const workbench = new Workbench(home, server, browser, page);
    await workbench.run("View: Toggle Primary Side Bar Visibility");
    return workbench;
  }

  async stop(): Promise<void> {
    await this.browser.close();
    const ended = once(this.server, "exit");
    if (this.server.pid) process.kill(-this.server.pid, "SIGKILL");
    await ended;
    await rm(this.home, { recursive: true, force: true, maxRetries: 10 });
  }

  /** Replaces the workspace's settings. */
  configure(settings: object): void {
    this.write(".vscode/settings.json", JSON.stringify(settings));
  }

  /** Replaces the user's settings for this machine. Those for all machines are not watched. */
  configureUser(settings: object): void {
    this.write("../data/Machine/settings.json", JSON.stringify(settings));
  }

  /** Opens a file, changes settings, and waits until they apply. The file's hints go, as the sign of that. */
  async openConfigured(file: string, line: number, settings: object, whose: "user" | "workspace"): Promise<void> {
    await this.open(file, line);
    const hint = this.line(file, ": #");
    await hint.waitFor();
    this[whose === "user" ? "configureUser" : "configure"]({ ...settings, "irlsp.hints.emitOrder": false });
    await hint.waitFor({ state: "detached" });
  }

  /** The absolute path of one that is relative to the opened folder. */
  path(file: string): string {
    return join(this.home, "project", file);
  }

  write(file: string, text: string): void {
    writeFileSync(this.path(file), text);
  }

  get activeRow(): Locator {
    return this.page.locator(".quick-input-list .monaco-list-row.focused");
  }

  tab(text: string): Locator {
    return this.page.locator(".tab", { hasText: text });
  }

  /** Chooses from the menu that a command such as "Quick Fix..." opens, where the first row is selected. */
  async act(menu: string, title: string): Promise<void> {
    // VS Code asks for actions by itself 250 ms after the cursor moves, and that cancels a request that is under way.
    await this.page.waitForTimeout(800);
    await this.run(menu);
    await this.page.locator(".action-widget .monaco-list-row", { hasText: title }).first().waitFor();
    const selected = this.page.locator(".action-widget .monaco-list-row.focused");
    while (!(await selected.innerText()).includes(title)) await this.page.keyboard.press("ArrowDown");
    await this.page.keyboard.press("Enter");
  }

  get picker(): Locator {
    return this.page.locator(".quick-input-box input");
  }

  row(text: string): Locator {
    return this.page.locator(".quick-input-list .monaco-list-row", { hasText: text }).first();
  }

  private async quickOpen(text: string): Promise<void> {
    await this.page.keyboard.press("F1");
    await this.picker.fill(text);
  }

  async run(command: string): Promise<void> {
    // An open palette keeps its list, and some commands appear only once the server has told the document's kind.
    await eventually(async (timeout) => {
      await this.quickOpen(`>${command}`);
      await this.row(command)
        .waitFor({ timeout })
        .catch(async (error: unknown) => {
          await this.page.keyboard.press("Escape");
          throw error;
        });
    });
    await this.row(command).click();
  }

  async show(file: string): Promise<void> {
    await this.quickOpen(file);
    await this.row(file).click();
  }

  async paste(text: string): Promise<void> {
    await this.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await this.page.evaluate(`navigator.clipboard.writeText(${JSON.stringify(text)})`);
    await this.page.keyboard.press("Control+v");
  }

  lens(editor: string, text = ""): Locator {
    return this.editor(editor)
      .locator(".codelens-decoration a", { hasText: spaced(text) })
      .first();
  }

  /** Opens a file with the cursor at a place, and waits until the server has answered for it. */
  async open(file: string, line: number, column = 1): Promise<void> {
    await this.show(file);
    await this.lens(file).waitFor();
    await this.goTo(line, column);
  }

  async goTo(line: number, column = 1): Promise<void> {
    await this.quickOpen(`:${line}:${column}`);
    await this.row(`line ${line}`).click();
    await this.status(`Ln ${line}, Col ${column}`).waitFor();
  }

  async clearNotifications(): Promise<void> {
    if (!(await this.notification("").first().isVisible())) return;
    await this.run("Notifications: Clear All Notifications");
    // VS Code shows at most three in 800 ms, and hides any that follow.
    await this.page.waitForTimeout(900);
  }

  /** Closes whatever a test has left open, unsaved edits included. */
  async reset(): Promise<void> {
    await this.page.keyboard.press("Escape");
    await this.clearNotifications();
    for (const tabs = this.page.locator(".tabs-container .tab"); (await tabs.count()) > 0;) {
      const count = await tabs.count();
      const isDirty = (await tabs.last().and(this.page.locator(".dirty")).count()) > 0;
      await tabs.last().click({ button: "middle" });
      if (isDirty) await this.page.getByRole("button", { name: "Don't Save" }).click();
      await tabs.nth(count - 1).waitFor({ state: "detached" });
    }
  }

  editor(name: string): Locator {
    return this.page.locator(`.monaco-editor[data-uri*="${encodeURIComponent(name)}"]`);
  }

  line(editor: string, text: string): Locator {
    return this.editor(editor)
      .locator(".view-line", { hasText: spaced(text) })
      .first();
  }

  /** Waits until the line with this text, in this editor, has a highlight: by default, that of matching lines. */
  async highlighted(editor: string, text: string, highlight = '[class*="TextEditorDecorationType"]'): Promise<void> {
    const top = /top:\s*(\d+)px/.exec((await this.line(editor, text).getAttribute("style")) ?? "")?.[1] ?? "none";
    const row = `.view-overlays > div:is([style*="top:${top}px"], [style*="top: ${top}px"])`;
    await this.editor(editor).locator(`${row} ${highlight}`).first().waitFor();
  }

  status(text: string): Locator {
    return this.page.locator(".statusbar-item", { hasText: text });
  }

  notification(text: string): Locator {
    return this.page.locator(".notification-list-item-message", { hasText: text });
  }

  get webview(): FrameLocator {
    return this.page.frameLocator("iframe.webview.ready").frameLocator("#active-frame");
  }

  /** Moves the border between two editors that are side by side. */
  async splitAt(x: number): Promise<void> {
    await this.page.mouse.move(WINDOW.width / 2, WINDOW.height - 60);
    await this.page.mouse.down();
    await this.page.mouse.move(x, WINDOW.height - 60, { steps: 4 });
    await this.page.mouse.up();
  }

  /** Saves a band of the window in both themes, if `$SCREENSHOTS` names a folder. */
  async screenshot(name: string, { y = 35, height = 720 } = {}): Promise<void> {
    const folder = process.env.SCREENSHOTS;
    if (!folder) return;
    for (const [theme, selector] of [
      ["Light", ".vs"],
      ["Dark", ".vs-dark"],
    ] as const) {
      this.configure({ "workbench.colorTheme": `${theme} Modern` });
      await this.page.locator(`.monaco-workbench${selector}`).waitFor();
      await this.page.mouse.move(0, 0);
      await this.page.waitForTimeout(1200);
      const path = join(folder, `vscode-${name}-${theme.toLowerCase()}.png`);
      await this.page.screenshot({ path, clip: { x: 0, y, width: WINDOW.width, height } });
    }
  }
}
