local server = require('irlsp.server')

local M = {}

M.KINDS = { 'emitOrder', 'types', 'pointees', 'parameters', 'predecessors' }

--- Turns one kind of hint on or off in the server, or with no kind, all hints in this buffer.
--- A lit test has a switch of its own for the emit order, and there no kind means that one.
---@param kind? string
function M.toggle(kind)
  local here = { bufnr = vim.api.nvim_get_current_buf() }
  local in_test = vim.b.irlsp_kind == 'test'
  kind = kind or in_test and 'emitOrder' or nil
  if not kind then
    return vim.lsp.inlay_hint.enable(not vim.lsp.inlay_hint.is_enabled(here), here)
  end
  if not vim.list_contains(M.KINDS, kind) then
    return server.warn(('there are no hints `%s`: the kinds are %s'):format(kind, table.concat(M.KINDS, ', ')))
  end
  local section = in_test and kind == 'emitOrder' and 'tests' or 'hints'
  server.switch(section, kind, function(is_on)
    return not is_on
  end, function()
    vim.lsp.inlay_hint.enable(true, here)
  end)
end

--- Neovim keeps the hints that it has drawn until the text changes, even when the server says that they are old.
---@param client vim.lsp.Client
function M.redraw(client)
  for buffer in pairs(client.attached_buffers) do
    if vim.lsp.inlay_hint.is_enabled({ bufnr = buffer }) then
      vim.lsp.inlay_hint.enable(false, { bufnr = buffer })
      vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
    end
  end
end

return M
