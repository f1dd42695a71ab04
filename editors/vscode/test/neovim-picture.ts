// Takes the manual's picture of Neovim, which needs a terminal to draw in: VS Code has one at hand.
import assert from "node:assert/strict";
import { join, resolve } from "node:path";
import { Workbench } from "./workbench";

async function main(): Promise<void> {
  const { EDITOR_TOOLS, IRLSP, SCREENSHOTS } = process.env;
  assert(EDITOR_TOOLS && IRLSP && SCREENSHOTS, "set EDITOR_TOOLS, IRLSP and SCREENSHOTS");
  const init = `vim.opt.runtimepath:prepend(${JSON.stringify(resolve("../nvim"))})
vim.lsp.config('irlsp', { cmd = { ${JSON.stringify(IRLSP)} } })
vim.o.number, vim.o.wrap, vim.o.termguicolors, vim.o.background = true, false, true, 'dark'
vim.cmd.colorscheme('habamax')
vim.cmd('highlight LspInlayHint guifg=#9e9e9e guibg=#2a2a2a')
vim.api.nvim_create_autocmd('LspAttach', {
  callback = vim.schedule_wrap(function() vim.cmd('Irlsp preview') vim.cmd('vertical resize 97 | echo "" | redraw!') end),
})`;
  const settings = {
    "terminal.integrated.gpuAcceleration": "off",
    "terminal.integrated.minimumContrastRatio": 1,
    "terminal.integrated.fontSize": 13,
  };
  const code = await Workbench.start({ "init.lua": init, ".vscode/settings.json": JSON.stringify(settings) });
  try {
    const screen = code.page.locator(".xterm-screen");
    await code.page.setViewportSize({ width: 1280, height: 640 });
    await code.run("Terminal: Create New Terminal in Editor Area");
    await screen.getByText(/[$#]/).first().waitFor();
    await code.page.keyboard.type(`"${EDITOR_TOOLS}/nvim" --clean -u init.lua +28 sum.ll\n`);
    await screen.getByText("ud2").waitFor();
    await code.page.waitForTimeout(1200);
    await screen.screenshot({ path: join(SCREENSHOTS, "neovim-preview.png") });
  } finally {
    await code.stop();
  }
}

void main();
