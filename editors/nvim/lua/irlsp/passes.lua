-- Applies one pass to the function or loop at the cursor, or shows its diff where the text is not to change.
local scratch = require('irlsp.scratch')
local server = require('irlsp.server')

local M = {}

---@class irlsp.Pass
---@field name string
---@field title string
---@field llvmName? string
---@field changes? boolean nil if the pass has not been tried
---@field reason? string

---@param buffer integer
---@param position lsp.Position
---@param name string
---@param only_shows? boolean
local function run_at(buffer, position, name, only_shows)
  local tick = vim.b[buffer].changedtick
  server.ask_about(buffer, 'runPass', { position = position, pass = name }, function(answer, client)
    local reason = server.optional(answer.pass.reason)
    local shows = only_shows or answer.readOnly
    if shows and answer.before ~= answer.after then
      local heading = scratch.one_line(('# %s on @%s. The file is not changed'):format(name, answer['function']))
      scratch.fill(
        scratch.open('irlsp://diff', 'diff'),
        vim.list_extend({ heading }, scratch.diff(answer.before, answer.after))
      )
    elseif shows or not server.optional(answer.edit) then
      server.warn(('%s found nothing to change%s'):format(name, reason and ': ' .. reason or ''))
    elseif not vim.api.nvim_buf_is_loaded(buffer) or vim.b[buffer].changedtick ~= tick then
      server.warn(('the text has changed, so %s was not applied'):format(name))
    else
      vim.lsp.util.apply_workspace_edit(answer.edit, client.offset_encoding)
      vim.notify(('irlsp: applied %s to @%s'):format(name, answer['function']))
    end
  end)
end

---@param window integer
---@param name string
local function run(window, name)
  run_at(vim.api.nvim_win_get_buf(window), server.cursor(window), name)
end

---@param buffer integer
---@param position lsp.Position
---@param name string
function M.show(buffer, position, name)
  run_at(buffer, position, name, true)
end

---@param window integer
---@param passes irlsp.Pass[]
local function choose(window, passes)
  local useful = vim.tbl_filter(function(pass)
    return pass.changes ~= false
  end, passes)
  if #useful == 0 then
    return server.warn('no pass changes this function')
  end
  vim.ui.select(useful, {
    prompt = 'Apply a pass',
    format_item = function(pass)
      return pass.title .. (server.optional(pass.llvmName) and (' (LLVM: %s)'):format(pass.llvmName) or '')
    end,
  }, function(pass)
    if pass and vim.api.nvim_win_is_valid(window) then
      run(window, pass.name)
    end
  end)
end

---@param name? string irlsp's name for the pass, or LLVM's. With none, the user picks one.
function M.apply(name)
  local window = vim.api.nvim_get_current_win()
  server.ask(window, 'passes', {}, function(answer)
    if not vim.api.nvim_win_is_valid(window) then
      return
    elseif not name then
      return choose(window, vim.list_extend(answer.passes, answer.llvmPasses))
    end
    local function called(key)
      return vim.iter(answer.passes):find(function(pass)
        return pass[key] == name
      end)
    end
    run(window, (called('name') or called('llvmName') or { name = name }).name)
  end)
end

--- Every name of every pass, irlsp's first.
---@return string[]
function M.names()
  local answer = server.ask_now('passes')
  local passes = answer and vim.list_extend(answer.passes, answer.llvmPasses) or {} ---@type irlsp.Pass[]
  local names = {}
  for _, key in ipairs({ 'name', 'llvmName' }) do
    for _, pass in ipairs(passes) do
      if server.optional(pass[key]) and not vim.list_contains(names, pass[key]) then
        table.insert(names, pass[key])
      end
    end
  end
  return names
end

return M
