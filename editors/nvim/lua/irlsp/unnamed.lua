-- IR that is pasted or piped into a buffer with no name.
local M = {}

local SIGNS =
  { '^[;#]? ?%*%*%* IR Dump ', '^; ModuleID = ', '^source_filename = "', '^target %l+ = "', '^de[fc]%l+ .*@.+%(' }
local HEAD_LINES = 200

---@param buffer integer
---@return boolean
local function is_unnamed(buffer)
  return vim.api.nvim_buf_get_name(buffer) == '' and vim.bo[buffer].buftype == ''
end

---@param buffer integer
function M.detect(buffer)
  for _, line in ipairs(is_unnamed(buffer) and vim.api.nvim_buf_get_lines(buffer, 0, HEAD_LINES, false) or {}) do
    for _, sign in ipairs(SIGNS) do
      if vim.trim(line):find(sign) then
        vim.bo[buffer].filetype = 'llvm'
        return
      end
    end
  end
end

--- A buffer with no name has no URI, and so could get no diagnostics.
---@param buffer integer
function M.name(buffer)
  if is_unnamed(buffer) then
    vim.api.nvim_buf_set_name(buffer, ('irlsp://untitled/%d.ll'):format(buffer))
  end
end

return M
