-- Runs `irlsp bisect` and `irlsp reduce`, which may take hours, in a process of their own.
local output = require('irlsp.output')
local scratch = require('irlsp.scratch')
local server = require('irlsp.server')

local M = {}

---@type {process: vim.SystemObj, is_cancelled?: boolean}?
local running

--- Says whether there was a search to cancel.
---@return boolean
function M.cancel()
  if running then
    running.is_cancelled = true
    running.process:kill('sigterm')
  end
  return running ~= nil
end

---@param ... string the keys that lead to one of the editor's settings
---@return any
local function setting(...)
  local holder = server.client(0) or vim.lsp.config.irlsp
  return vim.tbl_get(holder, 'settings', 'irlsp', ...)
end

---@param words string[]
---@param flag string
---@return boolean
local function has_flag(words, flag)
  return vim.iter(words):any(function(word)
    return word == flag or vim.startswith(word, flag .. '=')
  end)
end

--- Gives a flag its value, if there is one and the user has given none.
---@param words string[]
---@param flag string
---@param value? string|number
local function default_to(words, flag, value)
  if server.optional(value) and not has_flag(words, flag) then
    table.insert(words, ('%s=%s'):format(flag, value))
  end
end

--- The command line reads files from disk.
---@param paths string[]
---@return string? problem
local function unsaved(paths)
  for _, buffer in ipairs(vim.fn.getbufinfo({ bufmodified = 1 })) do
    if vim.list_contains(paths, buffer.name) then
      return ('save %s first'):format(buffer.name == '' and 'the buffer' or vim.fs.basename(buffer.name))
    end
  end
end

--- Its progress goes to a split.
---@param command 'bisect'|'reduce'
---@param paths string[]
---@param flags string[]
---@param on_end fun(printed?: string) which gets nothing if the search was cancelled
local function start(command, paths, flags, on_end)
  local is_barred = has_flag(flags, '--test') and setting('llvm', 'trusted') == false
  local problem = running and 'a search is running. `:Irlsp stop` cancels it'
    or is_barred and 'a test program is not run while the setting llvm.trusted is false'
    or vim.list_contains(paths, '') and 'save the buffer first'
    or unsaved(paths)
    or server.missing()
  if problem then
    return server.warn(problem)
  end
  default_to(flags, '--llvm-version', setting('llvmVersion'))
  if vim.b.irlsp_kind == 'fragment' and not has_flag(flags, '--fragment') then
    table.insert(flags, '--fragment')
  end
  output.clear()
  output.append('`:Irlsp stop` cancels this\n')
  local on_progress = vim.schedule_wrap(function(_, text)
    output.append(text or '')
  end)
  local on_exit = vim.schedule_wrap(function(ended)
    local is_cancelled = running and running.is_cancelled
    running = nil
    if is_cancelled then
      vim.notify(('irlsp: `%s` is cancelled'):format(command))
      on_end(nil)
    elseif ended.code == 0 and ended.signal == 0 then
      on_end(ended.stdout)
    else
      server.warn(('`%s` has failed, and its output says why'):format(command))
    end
  end)
  local words = vim.iter({ server.program(), command, paths, flags }):flatten():totable()
  running = { process = vim.system(words, { stderr = on_progress }, on_exit) }
  vim.api.nvim_create_autocmd('VimLeavePre', {
    group = vim.api.nvim_create_augroup('irlsp.searches', {}),
    callback = function()
      M.cancel()
    end,
  })
end

---@class irlsp.Change
---@field function string
---@field kind string
---@field oldLines integer[]
---@field newLines integer[]

---@param changes irlsp.Change[]
---@param good string
---@param bad string
local function list_changes(changes, good, bad)
  local items = {}
  for _, change in ipairs(changes) do
    for _, side in ipairs({ { 'bad', bad, change.newLines[1] }, { 'good', good, change.oldLines[1] } }) do
      local text = ('%s file: %s in %s'):format(side[1], change.kind, scratch.one_line(change['function']))
      if side[3] then
        table.insert(items, { filename = side[2], lnum = side[3], text = text })
      end
    end
  end
  vim.fn.setqflist({}, ' ', { title = 'irlsp bisect', items = items })
  output.clear()
  vim.cmd('botright copen | wincmd p | silent! cfirst')
  vim.notify(('irlsp: the symptom needs %d %s'):format(#changes, #changes == 1 and 'change' or 'changes'))
end

--- The current buffer is the bad file.
---@param words string[] the good file, and then flags
function M.bisect(words)
  if #words == 0 or vim.startswith(words[1], '-') then
    return server.warn(':Irlsp bisect takes the good file, and then any flags of `irlsp bisect`')
  end
  local good, bad = vim.fs.abspath(vim.fs.normalize(words[1])), vim.api.nvim_buf_get_name(0)
  start('bisect', { good, bad }, vim.list_extend({ '--format=json' }, words, 2), function(printed)
    local is_json, found = pcall(vim.json.decode, printed)
    if is_json then
      list_changes(found.changes, good, bad)
    else
      output.append(printed or '')
    end
  end)
end

---@param input string
---@return string
local function unused_path(input)
  local stem = input:gsub('%.ll$', '')
  local path, count = stem .. '.reduced.ll', 1
  while vim.uv.fs_stat(path) do
    count = count + 1
    path = ('%s.reduced%d.ll'):format(stem, count)
  end
  return path
end

---@param flags string[]
function M.reduce(flags)
  local input = vim.api.nvim_buf_get_name(0)
  local result = unused_path(input)
  default_to(flags, '--llvm-directory', setting('llvm', 'directory'))
  start('reduce', { input }, vim.list_extend({ '-o', result }, flags), function(printed)
    output.append(printed or '')
    if vim.uv.fs_stat(result) then
      local buffer = vim.fn.bufadd(result)
      vim.bo[buffer].buflisted = true
      vim.api.nvim_open_win(buffer, true, { split = 'right', win = -1 })
    end
  end)
end

return M
