-- Applies one pass to the function or loop at the cursor, or shows its diff where the text is not to change.
local scratch = require('irlsp.scratch')
local server = require('irlsp.server')
local verdicts = require('irlsp.verdicts')

local M = {}

---@class irlsp.Pass
---@field name string
---@field title string
---@field llvmName? string
---@field changes? boolean nil if the pass has not been tried
---@field reason? string

--- Cancels the pass that is running, or being looked up.
local withdraw = function() end

---@param deed string
---@param proof? irlsp.PassProof
local function report(deed, proof)
  if proof and server.optional(proof.warning) then
    server.warn(scratch.one_line(('%s, but %s'):format(deed, proof.warning)))
  else
    vim.notify('irlsp: ' .. scratch.one_line(proof and ('%s: %s'):format(deed, proof.summary) or deed))
  end
end

---@param buffer integer
---@param position lsp.Position
---@param name string
---@param only_shows? boolean
local function run_at(buffer, position, name, only_shows)
  local tick = vim.b[buffer].changedtick
  withdraw()
  scratch.close('irlsp://diff')
  local options = { position = position, pass = name, forDiff = only_shows }
  withdraw = server.ask_about(buffer, 'runPass', options, function(answer, client)
    local reason = server.optional(answer.pass.reason)
    local subject = ('@%s%s'):format(answer['function'], server.optional(answer.tool) and ', by ' .. answer.tool or '')
    local shows = only_shows or answer.readOnly
    if shows and answer.before ~= answer.after then
      local heading = scratch.one_line(('# %s on %s. The file is not changed'):format(name, subject))
      local diff, window = scratch.open('irlsp://diff', 'diff')
      local lines = scratch.diff(answer.before, answer.after)
      scratch.fill(diff, vim.list_extend({ heading, answer.proves and verdicts.PROVING or nil }, lines))
      scratch.mark_when_stale(window, buffer)
      if answer.proves then
        verdicts.fill_in(buffer, tick, diff, { { method = 'provePass', options = options, diff_lines = #lines } })
      end
    elseif shows or not server.optional(answer.edit) then
      server.warn(('%s found nothing to change%s'):format(name, reason and ': ' .. reason or ''))
    elseif not vim.api.nvim_buf_is_loaded(buffer) or vim.b[buffer].changedtick ~= tick then
      server.warn(('the text has changed, so %s was not applied'):format(name))
    else
      vim.lsp.util.apply_workspace_edit(answer.edit, client.offset_encoding)
      report(('applied %s to %s'):format(name, subject), server.optional(answer.proof))
    end
  end)
end

---@param buffer integer
---@param position lsp.Position
---@param name string
function M.show(buffer, position, name)
  run_at(buffer, position, name, true)
end

---@param passes irlsp.Pass[]
---@param run fun(name: string)
local function choose(passes, run)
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
    if pass then
      run(pass.name)
    end
  end)
end

---@param name? string irlsp's name for the pass, or LLVM's. With none, the user picks one.
function M.apply(name)
  local buffer, position, tick = vim.api.nvim_get_current_buf(), server.cursor(0), vim.b.changedtick
  -- The list is about this place and this text, wherever the cursor goes meanwhile.
  local function run(chosen)
    if vim.api.nvim_buf_is_loaded(buffer) and vim.b[buffer].changedtick == tick then
      run_at(buffer, position, chosen)
    else
      server.warn(('the text has changed, so %s was not applied'):format(chosen))
    end
  end
  -- Answers come in any order, and a late one must not displace the pass that was asked for after it.
  withdraw()
  withdraw = server.ask_about(buffer, 'passes', { position = position }, function(answer)
    if not name then
      return choose(vim.list_extend(answer.passes, answer.llvmPasses), run)
    end
    local function called(key)
      return vim.iter(answer.passes):find(function(pass)
        return pass[key] == name
      end)
    end
    run((called('name') or called('llvmName') or { name = name }).name)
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
