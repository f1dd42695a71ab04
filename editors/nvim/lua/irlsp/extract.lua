-- The function at the cursor and all that it needs, as a module in a new buffer.
local scratch = require('irlsp.scratch')
local server = require('irlsp.server')

local M = {}

function M.open()
  server.ask(0, 'extract', {}, function(answer)
    vim.cmd.new()
    vim.api.nvim_buf_set_lines(0, 0, -1, false, scratch.lines(answer.text))
    vim.bo.filetype = 'llvm'
  end)
end

return M
