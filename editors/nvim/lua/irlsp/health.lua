local M = {}

local function check_program()
  local problem, command = require('irlsp.server').missing(), vim.lsp.config.irlsp.cmd
  if problem then
    vim.health.error(problem)
  elseif type(command) == 'table' then
    local run = vim.system({ command[1], '--version' }, { text = true }):wait(10000)
    if run.code == 0 then
      vim.health.ok(('%s, at %s'):format(vim.trim(run.stdout), vim.fn.exepath(command[1])))
    else
      vim.health.error(('`%s --version` ended with status %d: %s'):format(command[1], run.code, run.stderr))
    end
  end
end

function M.check()
  vim.health.start('irlsp')
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('irlsp needs Neovim 0.11 or later')
  end
  check_program()
  local clients = vim.lsp.get_clients({ name = 'irlsp' })
  for _, client in ipairs(clients) do
    vim.health.ok(('running, for %s'):format(client.root_dir or 'single files'))
  end
  if #clients == 0 then
    vim.health.info('not running: it starts with the first buffer of file type `llvm`')
  end
end

return M
