local server = require('irlsp.server')

local M = {}

M.KINDS = { 'emitOrder', 'types', 'pointees', 'parameters', 'predecessors' }

--- Turns one kind of hint on or off in the server, or with no kind, all hints in this buffer.
--- A lit test has a switch of its own for the emit order, and there no kind means that one.
---@param kind? string
function M.toggle(kind)
  local here = { bufnr = 0 }
  local in_test = vim.b.irlsp_kind == 'test'
  kind = kind or in_test and 'emitOrder' or nil
  if not kind then
    return vim.lsp.inlay_hint.enable(not vim.lsp.inlay_hint.is_enabled(here), here)
  end
  local client = server.client(0)
  if not vim.list_contains(M.KINDS, kind) then
    return server.warn(('there are no hints `%s`: the kinds are %s'):format(kind, table.concat(M.KINDS, ', ')))
  elseif not client then
    return server.warn('the server is not attached to this buffer')
  end
  local section = in_test and kind == 'emitOrder' and 'tests' or 'hints'
  local is_on = vim.tbl_get(client.settings, 'irlsp', section, kind)
  if is_on == nil then
    is_on = kind == 'emitOrder' and not in_test
  end
  server.configure(client, { [section] = { [kind] = not is_on } })
  vim.lsp.inlay_hint.enable(true, here)
end

return M
