-- The function at the cursor and all that it needs, as a module in a new buffer.
local scratch = require('irlsp.scratch')
local server = require('irlsp.server')

local M = {}

function M.open()
  server.ask(0, 'extract', {}, function(answer)
    vim.cmd.new()
    -- A buffer with no name has no URI, and so could get no diagnostics.
    vim.api.nvim_buf_set_name(0, ('irlsp://extract/%d.ll'):format(vim.api.nvim_get_current_buf()))
    vim.api.nvim_buf_set_lines(0, 0, -1, false, scratch.lines(answer.text))
    vim.bo.filetype = 'llvm'
  end)
end

return M
