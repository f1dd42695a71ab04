-- Keeps `b:irlsp_kind` true: `module`, `fragment`, `log`, `test` or `excerpt`.
local lenses = require('irlsp.lenses')
local lit = require('irlsp.lit')
local server = require('irlsp.server')

local M = {}

---@param buffer integer
function M.watch(buffer)
  local withdraw = function() end
  local function update()
    withdraw()
    withdraw = server.ask_about(buffer, 'documentKind', {}, function(answer)
      if vim.api.nvim_buf_is_loaded(buffer) then
        vim.b[buffer].irlsp_kind = answer.kind
        if answer.kind == 'test' then
          lit.watch(buffer)
        end
        lenses.update(buffer, answer.kind == 'test' or answer.hasPairs)
      end
    end, function() end)
  end
  vim.api.nvim_create_autocmd({ 'TextChanged', 'InsertLeave' }, {
    group = vim.api.nvim_create_augroup('irlsp.kind.' .. buffer, {}),
    buffer = buffer,
    callback = update,
  })
  update()
end

return M
