-- The debugger's subcommands. There is one session at a time.
local Session = require('irlsp.debug.session')
local breakpoints = require('irlsp.debug.breakpoints')
local calls = require('irlsp.calls')
local server = require('irlsp.server')

local M = {}

local RUNNING = 'the program is running: `:Irlsp pause` stops it'

---@type irlsp.Session?
local latest

---@return irlsp.Session?
function M.session()
  return latest and not latest.is_over and latest or nil
end

---@return irlsp.Session?
local function started()
  return M.session() or server.warn('nothing is being debugged: start with `:Irlsp debug`')
end

---@return irlsp.Session?
local function stopped()
  local session = started()
  if session and not session.stop then
    return server.warn(RUNNING)
  end
  return session
end

--- Ends any other session first.
---@param buffer integer
---@param name string the function's, without `@`
---@param args string[]
---@param harness? string IR from the prover, which calls the function on a counterexample
function M.start(buffer, name, args, harness)
  if vim.fn.executable(server.program()) == 0 then
    return server.warn(('cannot run `%s dap`'):format(server.program()))
  elseif latest then
    latest:finish()
  end
  -- The last run's values would stand beside the live ones.
  server.execute(buffer, 'clearRun', {})
  latest = Session.start(buffer, name, args, harness)
end

---@param buffer integer
---@param position lsp.Position
---@param line? string the arguments
function M.start_at(buffer, position, line)
  calls.settle(buffer, position, line, function(call)
    M.start(buffer, call.name, call.args)
  end)
end

---@param line? string the arguments
function M.debug(line)
  M.start_at(vim.api.nvim_get_current_buf(), calls.entry(), line)
end

---@param condition? string
function M.toggle_breakpoint(condition)
  local buffer, session = vim.api.nvim_get_current_buf(), M.session()
  if vim.bo.filetype ~= 'llvm' then
    return server.warn('a breakpoint belongs in a buffer of LLVM IR')
  end
  breakpoints.toggle(buffer, vim.fn.line('.'), condition)
  if session and session.buffer == buffer then
    session:send_breakpoints()
  end
end

---@param command string the adapter's
---@return fun()
function M.mover(command)
  return function()
    local session = started()
    if session and not session:move(command) then
      server.warn(RUNNING)
    end
  end
end

function M.pause()
  local session = started()
  if session and not session.stop then
    session.adapter:request('pause', { threadId = session.thread })
  end
end

---@return string?
local function name_at_cursor()
  local text, column = vim.api.nvim_get_current_line(), vim.fn.col('.')
  for _, pattern in ipairs({ '()([%%@]"[^"]*")', '()([%%@][-%w$._]+)' }) do
    for start, name in text:gmatch(pattern) do
      if start <= column and column < start + #name then
        return name
      end
    end
  end
end

---@param expression? string by default, the name at the cursor
function M.print(expression)
  local session = stopped()
  expression = expression or name_at_cursor()
  if session and expression then
    session:print(expression)
  elseif session then
    server.warn(':Irlsp print takes a name such as %x, or the cursor on one')
  end
end

--- The values of the stopped function.
---@return string[]
function M.names()
  return vim.tbl_get(M.session() or {}, 'stop', 'names') or {}
end

function M.stack()
  local session = stopped()
  if session then
    session:show_stack()
  end
end

return M
