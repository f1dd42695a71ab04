if vim.g.loaded_irlsp then
  return
end
vim.g.loaded_irlsp = true

if vim.fn.has('nvim-0.11') == 0 then
  vim.notify('irlsp needs Neovim 0.11 or later', vim.log.levels.WARN)
  return
end

vim.api.nvim_create_user_command('Irlsp', function(command)
  require('irlsp.commands').run(command.fargs, command.args)
end, {
  nargs = '*',
  desc = 'Native code, passes, hints and a debugger for LLVM IR',
  complete = function(lead, line, column)
    return require('irlsp.commands').complete(lead, line:sub(1, column))
  end,
})

local group = vim.api.nvim_create_augroup('irlsp', {})

-- Not `on_attach`, which a user's own configuration would replace.
vim.api.nvim_create_autocmd('LspAttach', {
  group = group,
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if not client or client.name ~= 'irlsp' then
      return
    elseif vim.g.irlsp_hints ~= false then
      vim.lsp.inlay_hint.enable(true, { bufnr = event.buf })
    end
    require('irlsp.kind').watch(event.buf)
    require('irlsp.excerpts').notice_if_huge(event.buf)
  end,
})

-- Neovim watches no files on Linux, and none above a project anywhere.
vim.api.nvim_create_autocmd('BufWritePost', {
  group = group,
  pattern = 'irlsp.toml',
  callback = function(event)
    local change = { uri = vim.uri_from_bufnr(event.buf), type = vim.lsp.protocol.FileChangeType.Changed }
    for _, client in ipairs(vim.lsp.get_clients({ name = 'irlsp' })) do
      client:notify('workspace/didChangeWatchedFiles', { changes = { change } })
    end
  end,
})

vim.api.nvim_create_autocmd('BufReadCmd', {
  group = group,
  pattern = 'irlsp-excerpt:/*',
  nested = true,
  callback = function(event)
    require('irlsp.excerpts').read(event.buf)
  end,
})

vim.api.nvim_create_autocmd({ 'TextChanged', 'InsertLeave', 'StdinReadPost' }, {
  group = group,
  nested = true,
  callback = function(event)
    if event.file == '' and vim.bo[event.buf].filetype == '' then
      require('irlsp.unnamed').detect(event.buf)
    end
  end,
})

vim.api.nvim_create_autocmd('FileType', {
  group = group,
  pattern = 'llvm',
  -- Later, so that the user's own set-up of nvim-dap comes first.
  callback = vim.schedule_wrap(function()
    require('irlsp.debug.nvim_dap').register()
  end),
})

if vim.g.irlsp_autostart ~= false then
  vim.lsp.enable('irlsp')
  vim.api.nvim_create_autocmd('FileType', {
    group = group,
    pattern = 'llvm',
    once = true,
    callback = vim.schedule_wrap(function()
      local server = require('irlsp.server')
      local problem = server.missing()
      if problem then
        server.warn(problem)
      end
    end),
  })
end

vim.api.nvim_set_hl(0, 'IrlspMatch', { link = 'Visual', default = true })
vim.api.nvim_set_hl(0, 'IrlspStale', { link = 'Comment', default = true })
vim.api.nvim_set_hl(0, 'IrlspBreakpoint', { link = 'DiagnosticError', default = true })
vim.api.nvim_set_hl(0, 'IrlspStopped', { link = 'DiagnosticWarn', default = true })
vim.api.nvim_set_hl(0, 'IrlspStoppedLine', { link = 'Visual', default = true })
vim.api.nvim_set_hl(0, 'IrlspValue', { link = 'DiagnosticInfo', default = true })
vim.api.nvim_set_hl(0, '@lsp.type.label.llvm', { link = 'Label', default = true })
vim.api.nvim_set_hl(0, '@lsp.type.regexp.llvm', { link = 'String', default = true })
