-- What a stopped program looks like: a sign on its line, values beside the IR, and a split for longer answers.
local scratch = require('irlsp.scratch')

local M = {}

local DETAILS = 'irlsp://debug'
local MOST_HEIGHT = 12

local namespace = vim.api.nvim_create_namespace('irlsp.debug')

---@param buffer integer
function M.clear(buffer)
  scratch.close(DETAILS)
  if vim.api.nvim_buf_is_valid(buffer) then
    vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  end
end

--- Marks the line that is about to run, and puts the cursor there if a window shows the buffer.
---@param buffer integer
---@param line integer from 1
function M.show_line(buffer, line)
  vim.api.nvim_buf_set_extmark(buffer, namespace, line - 1, 0, {
    sign_text = '▶',
    sign_hl_group = 'IrlspStopped',
    line_hl_group = 'IrlspStoppedLine',
    priority = 5000, -- Above a breakpoint's.
  })
  local window = buffer == vim.api.nvim_get_current_buf() and 0 or vim.fn.win_findbuf(buffer)[1]
  if window then
    vim.api.nvim_win_call(window, function()
      vim.fn.cursor(line, 1)
      vim.cmd('normal! ^zv')
    end)
  end
end

---@param buffer integer
---@param line integer from 1
---@param report string
function M.show_fault(buffer, line, report)
  local lines = vim.tbl_map(function(text)
    return { { '  ' .. scratch.one_line(text), 'DiagnosticError' } }
  end, scratch.lines(report))
  vim.api.nvim_buf_set_extmark(buffer, namespace, line - 1, 0, { virt_lines = lines })
end

---@param buffer integer
---@param lookups lsp.InlineValueVariableLookup[]
---@param values table<string, string> by name
function M.show_values(buffer, lookups, values)
  local texts = vim.defaulttable(function()
    return {}
  end)
  for _, lookup in ipairs(lookups) do
    local name = lookup.variableName
    if values[name] then
      table.insert(texts[lookup.range.start.line], scratch.one_line(('%s = %s'):format(name, values[name])))
    end
  end
  for line, parts in pairs(texts) do
    local text = ' ' .. table.concat(parts, ', ')
    vim.api.nvim_buf_set_extmark(buffer, namespace, line, 0, { virt_text = { { text, 'IrlspValue' } } })
  end
end

--- More than one line as a message would wait for Enter. The split goes with the next step.
---@param lines string[]
function M.show_details(lines)
  local buffer = scratch.open(DETAILS, 'text', { split = 'below', height = math.min(#lines, MOST_HEIGHT) })
  scratch.fill(buffer, vim.tbl_map(scratch.one_line, lines))
end

return M
