-- How two modules differ, whatever their names, numbers and order of blocks: one fold for each definition.
local scratch = require('irlsp.scratch')
local server = require('irlsp.server')

local M = {}

local NAME = 'irlsp://diff'

---@class irlsp.Aligned
---@field before string
---@field after string

---@class irlsp.Definition
---@field title string
---@field changes integer
---@field aligned irlsp.Aligned

--- Cancels the comparison that is under way.
---@type fun()?
local withdraw

--- Says whether there was a comparison to cancel.
---@return boolean
function M.cancel()
  local was_running = withdraw ~= nil
  if withdraw then
    withdraw()
    withdraw = nil
  end
  return was_running
end

---@param heading string
---@param definitions irlsp.Definition[]
---@return string[]
local function report(heading, definitions)
  local lines = { '# ' .. heading, "# Names, numbers and the order of blocks are the earlier file's" }
  for _, definition in ipairs(definitions) do
    local count = ('%d %s'):format(definition.changes, definition.changes == 1 and 'change' or 'changes')
    vim.list_extend(lines, { '', ('=== %s: %s'):format(scratch.one_line(definition.title), count) })
    vim.list_extend(lines, scratch.diff(definition.aligned.before, definition.aligned.after))
  end
  return lines
end

--- Compares the current buffer with an earlier file.
---@param words string[] the file, and then what to ignore
function M.open(words)
  local buffer = vim.api.nvim_get_current_buf()
  if #words == 0 then
    return server.warn(':Irlsp diff takes the earlier file, and then any of metadata, flags and attributes to ignore')
  end
  local earlier = vim.fs.abspath(vim.fs.normalize(words[1]))
  local names = scratch.one_line(vim.fs.basename(earlier) .. ' and ' .. vim.fn.expand('%:t'))
  local params =
    { old = vim.uri_from_fname(earlier), new = vim.uri_from_bufnr(buffer), ignore = vim.list_slice(words, 2) }
  M.cancel()
  scratch.close(NAME)
  withdraw = server.ask_about(buffer, 'diff', params, function(answer)
    withdraw = nil
    if #answer.definitions == 0 then
      return vim.notify(('irlsp: %s have the same code'):format(names))
    end
    local side, window = scratch.open(NAME, 'diff')
    scratch.fill(side, report(names, answer.definitions))
    scratch.fold_sections(window)
    if vim.api.nvim_buf_is_loaded(buffer) then
      scratch.mark_when_stale(window, buffer)
    end
    vim.api.nvim_set_current_win(window)
  end, function(message)
    withdraw = nil
    server.warn(message)
  end)
end

return M
