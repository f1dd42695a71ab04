-- Breakpoints, as signs that move with their lines and outlast a session.
local M = {}

local namespace = vim.api.nvim_create_namespace('irlsp.breakpoints')

--- By buffer and mark.
---@type table<string, string?>
local conditions = {}

---@param buffer integer
---@param line integer from 1
---@param condition? string
---@param mark? integer the one to move
local function place(buffer, line, condition, mark)
  mark = vim.api.nvim_buf_set_extmark(buffer, namespace, line - 1, 0, {
    id = mark,
    sign_text = '●',
    sign_hl_group = 'IrlspBreakpoint',
    virt_text = condition and { { 'if ' .. condition, 'IrlspBreakpoint' } },
    invalidate = true,
    undo_restore = false,
  })
  conditions[buffer .. ' ' .. mark] = condition
end

--- With a condition, sets the line's breakpoint. With none, sets or removes it.
---@param buffer integer
---@param line integer from 1
---@param condition? string
function M.toggle(buffer, line, condition)
  local marks = vim.api.nvim_buf_get_extmarks(buffer, namespace, { line - 1, 0 }, { line - 1, -1 }, {})
  for _, mark in ipairs(marks) do
    vim.api.nvim_buf_del_extmark(buffer, namespace, mark[1])
  end
  if condition or #marks == 0 then
    place(buffer, line, condition)
  end
end

---@param buffer integer
---@return {mark: integer, line: integer, condition?: string}[]
function M.list(buffer)
  return vim.tbl_map(function(mark)
    return { mark = mark[1], line = mark[2] + 1, condition = conditions[buffer .. ' ' .. mark[1]] }
  end, vim.api.nvim_buf_get_extmarks(buffer, namespace, 0, -1, {}))
end

--- Tells the adapter of a buffer's breakpoints, and moves each to the instruction that it stands for.
---@param adapter irlsp.Adapter
---@param buffer integer
---@param program string
function M.send(adapter, buffer, program)
  local points = M.list(buffer)
  local wanted = vim.tbl_map(function(point)
    return { line = point.line, condition = point.condition }
  end, points)
  adapter:request('setBreakpoints', { source = { path = program }, breakpoints = wanted }, function(answer)
    for index, set in ipairs(answer.breakpoints) do
      local point = points[index]
      if not set.verified then
        require('irlsp.server').warn(('the breakpoint on line %d is not set: %s'):format(point.line, set.message))
      elseif set.line and #vim.api.nvim_buf_get_extmark_by_id(buffer, namespace, point.mark, {}) > 0 then
        place(buffer, set.line, point.condition, point.mark)
      end
    end
  end)
end

return M
