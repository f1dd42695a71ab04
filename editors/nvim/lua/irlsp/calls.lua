-- Finds the function to start, and its arguments: in the command, in a comment, or from the user.
local scratch = require('irlsp.scratch')
local server = require('irlsp.server')

local M = {}

---@class irlsp.Call
---@field name string the function's, without `@`
---@field position lsp.Position
---@field args string[]
---@field line? string what `args` were split from, unless the server found them itself

--- The last answer for each function of each buffer.
---@type table<string, string>
local answers = {}

--- The function at the cursor, or outside any, `@main` or the only one.
---@param prefers_main? boolean takes `@main` wherever the cursor is
---@return lsp.Position
function M.entry(prefers_main)
  local here = vim.fn.line('.') - 1
  local starts, main, is_inside = {}, nil, false
  for number, text in ipairs(vim.api.nvim_buf_get_lines(0, 0, -1, false)) do
    local line, indent = number - 1, text:match('^(%s*)define%s')
    if indent then
      table.insert(starts, { line = line, character = #indent })
      main = main or text:find('^[^@]*@"?main"?%s*%(') and starts[#starts]
      is_inside = is_inside or line <= here
    end
    is_inside = is_inside and not (line < here and text:find('^%s*}'))
  end
  if is_inside and not (prefers_main and main) then
    return server.cursor(0)
  end
  return main or #starts == 1 and starts[1] or server.cursor(0)
end

--- Does not call back if the user cancels.
---@param buffer integer
---@param position lsp.Position
---@param line? string words, as in a shell
---@param on_call fun(call: irlsp.Call)
function M.settle(buffer, position, line, on_call)
  local tick = vim.b[buffer].changedtick
  local function is_current()
    local is_same = vim.api.nvim_buf_is_loaded(buffer) and vim.b[buffer].changedtick == tick
    return is_same or server.warn('the text has changed, so nothing was started')
  end
  server.ask_about(buffer, 'launch', { position = position, arguments = line }, function(launch)
    local name = launch['function']
    if not is_current() then
      return
    elseif server.optional(launch.args) then
      return on_call({ name = name, position = position, args = launch.args, line = line })
    end
    local key = buffer .. ' ' .. name
    local prompt = scratch.one_line(('Arguments of @%s(%s): '):format(name, launch.parameters))
    vim.ui.input({ prompt = prompt, default = answers[key] }, function(answer)
      if answer and is_current() then
        answers[key] = answer
        M.settle(buffer, position, answer, on_call)
      end
    end)
  end)
end

return M
