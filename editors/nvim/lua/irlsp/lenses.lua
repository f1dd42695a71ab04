-- Code lenses, which only lit tests and buffers with a pair to prove get by themselves.
local server = require('irlsp.server')

local M = {}

--- For each buffer that shows them in Neovim 0.11, what withdraws the last request.
---@type table<integer, fun()>
local pending = {}

--- Neovim 0.11 does not refresh them by itself, and its `refresh()` does nothing while another is under way.
---@param buffer integer
local function fetch(buffer)
  if pending[buffer] then
    pending[buffer]()
  end
  pending[buffer] = server.ask_about(buffer, 'textDocument/codeLens', {}, function(lenses, client)
    if vim.api.nvim_buf_is_loaded(buffer) then
      vim.lsp.codelens.on_codelens(nil, lenses, { bufnr = buffer, client_id = client.id })
    end
  end, function() end)
end

--- To be called after each change of the text.
---@param buffer integer
---@param are_wanted boolean once they have been, they follow the text
function M.update(buffer, are_wanted)
  if vim.g.irlsp_lenses == false or not (are_wanted or pending[buffer]) then
    return
  elseif vim.lsp.codelens.enable then
    vim.lsp.codelens.enable(true, { bufnr = buffer })
  else
    fetch(buffer)
  end
end

--- The server says that they are old.
---@param context lsp.HandlerContext
function M.refresh(context)
  for buffer in pairs(assert(vim.lsp.get_client_by_id(context.client_id)).attached_buffers) do
    -- Neovim 0.12 takes the timer of the last edit for a request that is still to come, and would not ask again.
    local provider = vim.tbl_get(package.loaded, 'vim.lsp._capability', 'all', 'codelens', 'active', buffer)
    if provider and provider.reset_timer then
      provider:reset_timer()
    elseif not vim.lsp.codelens.enable and (pending[buffer] or #vim.lsp.codelens.get(buffer) > 0) then
      fetch(buffer)
    end
  end
  if vim.lsp.codelens.on_refresh then
    vim.lsp.codelens.on_refresh(nil, nil, context)
  end
end

return M
