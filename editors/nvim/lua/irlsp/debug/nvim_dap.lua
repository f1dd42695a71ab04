-- Offers `irlsp dap` to the plugin nvim-dap.
local calls = require('irlsp.calls')
local server = require('irlsp.server')

local M = {}

--- Fills in a configuration that has no `program`, for the current buffer. nvim-dap calls this after it has expanded
--- `${…}`, and again with the result for a restart.
---@param written table
---@param on_config fun(configuration: table)
local function complete(written, on_config)
  local buffer = written.irlspBuffer or not written.program and vim.api.nvim_get_current_buf()
  if not buffer or not vim.api.nvim_buf_is_loaded(buffer) then
    return on_config(written)
  end
  local source = { irlspBuffer = buffer, program = vim.api.nvim_buf_get_name(buffer), text = server.text(buffer) }
  local configuration = vim.tbl_extend('force', written, source)
  if written['function'] then
    return on_config(configuration)
  end
  -- An empty line stands for the written arguments, so that none are asked for.
  calls.settle(buffer, calls.entry(true), written.args and '', function(call)
    on_config(vim.tbl_extend('keep', configuration, { ['function'] = call.name, args = call.args }))
  end)
end

--- Leaves alone what the user has set.
function M.register()
  local is_installed, dap = pcall(require, 'dap')
  if not is_installed then
    return
  end
  dap.adapters.irlsp = dap.adapters.irlsp
    or function(on_adapter)
      on_adapter({ type = 'executable', command = server.program(), args = { 'dap' }, enrich_config = complete })
    end
  dap.configurations.llvm = dap.configurations.llvm
    or {
      { type = 'irlsp', request = 'launch', name = 'irlsp: run to a breakpoint' },
      { type = 'irlsp', request = 'launch', name = 'irlsp: stop on entry', stopOnEntry = true },
    }
end

return M
