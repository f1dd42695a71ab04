-- Runs a function in the server, which shows the values and the counts as hints.
local calls = require('irlsp.calls')
local lit = require('irlsp.lit')
local output = require('irlsp.output')
local scratch = require('irlsp.scratch')
local server = require('irlsp.server')

local M = {}

--- After this long, the user is told how to end a run.
local PATIENCE_MS = 400

---@type {buffer: integer, name: string, withdraw: fun()}?
local running

--- Says whether there was a run to cancel.
---@return boolean
function M.cancel()
  local run = running
  running = nil
  if run then
    run.withdraw()
    vim.notify(('irlsp: the run of @%s is cancelled'):format(run.name))
  end
  return run ~= nil
end

---@param buffer integer
---@param position lsp.Position
---@param line? string the arguments
function M.run_at(buffer, position, line)
  calls.settle(buffer, position, line, function(call)
    M.cancel()
    output.clear()
    local run = { buffer = buffer, name = scratch.one_line(call.name) }
    running = run
    run.withdraw = server.execute(buffer, 'run', { position = position, arguments = call.line }, function(result)
      running = nil
      output.append(server.optional(result) and result.output or '')
    end, function(message)
      running = nil
      server.warn(message)
    end)
    server.on_change(buffer, function()
      return running == run and M.cancel()
    end)
    vim.defer_fn(function()
      if running == run then
        vim.notify(('irlsp: running @%s. `:Irlsp stop` cancels it'):format(run.name))
      end
    end, PATIENCE_MS)
  end)
end

--- In a lit test, no arguments means a `RUN` line.
---@param line? string the arguments
function M.run(line)
  if not line and vim.b.irlsp_kind == 'test' then
    lit.run()
  else
    M.run_at(vim.api.nvim_get_current_buf(), calls.entry(), line)
  end
end

---@param file? string
function M.load_profile(file)
  if not file then
    return server.warn(':Irlsp profile takes a file that `irlsp run --profile` wrote')
  end
  server.execute(vim.api.nvim_get_current_buf(), 'loadProfile', { path = vim.fn.fnamemodify(file, ':p') })
end

function M.clear()
  local buffer = vim.api.nvim_get_current_buf()
  if running and running.buffer == buffer then
    M.cancel()
  end
  server.execute(buffer, 'clearRun', {}, output.clear)
end

function M.write_weights()
  local buffer, position = vim.api.nvim_get_current_buf(), server.cursor(0)
  local context = { only = { 'source.profile' }, diagnostics = {} }
  local params = { range = { start = position, ['end'] = position }, context = context }
  -- Neovim's own word for none is "No code actions available".
  server.ask_about(buffer, 'textDocument/codeAction', params, function(actions)
    if #(server.optional(actions) or {}) == 0 then
      server.warn('there are no counts: use `:Irlsp run` or `:Irlsp profile` first')
    elseif buffer == vim.api.nvim_get_current_buf() then
      vim.lsp.buf.code_action({ apply = true, context = context })
    end
  end)
end

return M
