-- What a program prints, in a split below.
local scratch = require('irlsp.scratch')

local M = {}

local NAME = 'irlsp://printed'
local HEIGHT = 8
--- An endless loop may print without end.
local MOST_LINES = 10000
local MOST_COLUMNS = 10000

local buffer = -1

function M.clear()
  scratch.close(NAME)
end

---@param text string
function M.append(text)
  if text == '' then
    return
  elseif not vim.api.nvim_buf_is_loaded(buffer) then
    local window
    buffer, window = scratch.open(NAME, 'text', { split = 'below', height = HEIGHT })
    vim.wo[window][0].winbar = 'Output'
  end
  local unfinished = vim.api.nvim_buf_get_lines(buffer, -2, -1, false)[1]
  local lines = vim.split(unfinished .. (#unfinished > MOST_COLUMNS and '\n' or '') .. text, '\r?\n')
  vim.bo[buffer].undolevels = -1
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, -2, -1, false, lines)
  vim.api.nvim_buf_set_lines(buffer, 0, math.max(vim.api.nvim_buf_line_count(buffer) - MOST_LINES, 0), false, {})
  vim.bo[buffer].modifiable = false
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    vim.api.nvim_win_set_cursor(window, { vim.api.nvim_buf_line_count(buffer), 0 })
  end
end

return M
