-- One run of a function under the debugger.
local Adapter = require('irlsp.debug.adapter')
local breakpoints = require('irlsp.debug.breakpoints')
local output = require('irlsp.output')
local scratch = require('irlsp.scratch')
local server = require('irlsp.server')
local view = require('irlsp.debug.view')

local MOST_FRAMES = 1000

---@class irlsp.Session
---@field buffer integer
---@field program string
---@field adapter irlsp.Adapter
---@field thread integer
---@field is_over boolean
---@field private queued? string[] the moves to make once the step under way is done
---@field stop? {frame?: integer, names: string[]} nil while the program runs, and a new table for each stop
local Session = {}
Session.__index = Session

---@param buffer integer
---@param name string the function's, without `@`
---@param args string[]
---@param harness? string
---@return irlsp.Session
function Session.start(buffer, name, args, harness)
  local program = vim.api.nvim_buf_get_name(buffer)
  local self = setmetatable({ buffer = buffer, program = program, thread = 1, is_over = false }, Session)
  local function fail(message)
    self:finish()
    server.warn(message)
  end
  output.clear()
  self.adapter = Adapter.start(function(event, body)
    self:on_event(event, body)
  end, function(errors)
    fail('the debugger has ended unexpectedly. ' .. errors)
  end)
  local launch = {
    program = program,
    text = server.text(buffer),
    ['function'] = name,
    args = args,
    harness = harness,
    stopOnEntry = harness ~= nil or #breakpoints.list(buffer) == 0,
  }
  local client = { adapterID = 'irlsp', linesStartAt1 = true, columnsStartAt1 = true, pathFormat = 'path' }
  self.adapter:request('initialize', client, function()
    self.adapter:request('launch', launch, nil, fail)
  end, fail)
  server.on_change(buffer, function()
    self:finish('the text has changed or is closed, so debugging has ended')
  end)
  return self
end

---@param message? string
function Session:finish(message)
  if self.is_over then
    return
  end
  self.is_over, self.stop = true, nil
  self.adapter:close()
  view.clear(self.buffer)
  if message then
    vim.notify('irlsp: ' .. message)
  end
end

function Session:send_breakpoints()
  breakpoints.send(self.adapter, self.buffer, self.program)
end

---@private
---@param event string
---@param body table
function Session:on_event(event, body)
  if event == 'initialized' then
    self:send_breakpoints()
    self.adapter:request('configurationDone', {})
  elseif event == 'stopped' then
    self:on_stop(body)
  elseif event == 'output' then
    output.append(body.output)
  elseif event == 'exited' then
    self:finish(('the program has ended with status %d'):format(body.exitCode))
  elseif event == 'terminated' then
    self:finish('debugging has ended')
  end
end

--- Asks about the present stop. An answer that comes after the next step is dropped.
---@param command string
---@param arguments table
---@param on_answer fun(body: table)
function Session:ask(command, arguments, on_answer)
  local stop = self.stop
  local function while_there(act)
    return function(answer)
      return self.stop == stop and act(answer)
    end
  end
  self.adapter:request(command, arguments, while_there(on_answer), while_there(server.warn))
end

---@private
---@param event {reason: string, threadId?: integer}
function Session:on_stop(event)
  local queued = event.reason ~= 'exception' and event.reason ~= 'pause' and self.queued or {}
  self.thread, self.stop, self.queued = event.threadId or self.thread, { names = {} }, nil
  view.clear(self.buffer)
  if #queued > 0 then
    return vim.iter(queued):each(function(command)
      self:move(command)
    end)
  end
  self:ask('stackTrace', { threadId = self.thread, levels = 1 }, function(trace)
    local frame = trace.stackFrames[1]
    if not frame or frame.line < 1 then
      return
    end
    self.stop.frame = frame.id
    view.show_line(self.buffer, frame.line)
    self:show_values(frame)
    if event.reason == 'exception' then
      self:ask('exceptionInfo', { threadId = self.thread }, function(info)
        view.show_fault(self.buffer, frame.line, ('%s: %s'):format(info.exceptionId, info.description))
      end)
    end
  end)
end

--- The adapter knows the values, and the language server where they belong.
---@private
---@param frame {id: integer, line: integer}
function Session:show_values(frame)
  local stop, here = self.stop, { line = frame.line - 1, character = 0 }
  local last = { line = vim.api.nvim_buf_line_count(self.buffer), character = 0 }
  local params = {
    range = { start = { line = 0, character = 0 }, ['end'] = last },
    context = { frameId = frame.id, stoppedLocation = { start = here, ['end'] = here } },
  }
  self:ask('scopes', { frameId = frame.id }, function(answer)
    self:ask('variables', { variablesReference = answer.scopes[1].variablesReference }, function(locals)
      local values = {}
      for _, variable in ipairs(locals.variables) do
        values[variable.name] = variable.value
        table.insert(self.stop.names, variable.name)
      end
      server.ask_about(self.buffer, 'textDocument/inlineValue', params, function(lookups)
        if self.stop == stop then
          view.show_values(self.buffer, server.optional(lookups) or {}, values)
        end
      end, function() end)
    end)
  end)
end

--- Keys may run ahead of a step, as with `3@:`, but nothing waits behind a run that may never stop.
---@param command string one that makes the program move
---@return boolean is_accepted
function Session:move(command)
  if not self.stop then
    table.insert(self.queued or {}, command)
    return self.queued ~= nil
  end
  self.stop, self.queued = nil, command ~= 'continue' and {} or nil
  view.clear(self.buffer)
  self.adapter:request(command, { threadId = self.thread }, nil, function(message)
    server.warn(message)
    self:on_stop({ reason = 'pause' })
  end)
  return true
end

---@param expression string
function Session:print(expression)
  self:ask('evaluate', { expression = expression, frameId = self.stop.frame, context = 'repl' }, function(answer)
    local lines = { ('%s = %s'):format(expression, answer.result) }
    if answer.variablesReference == 0 then
      return vim.notify(scratch.one_line(lines[1]))
    end
    self:ask('variables', { variablesReference = answer.variablesReference }, function(parts)
      for _, part in ipairs(parts.variables) do
        table.insert(lines, ('  %s = %s'):format(part.name, part.value))
      end
      view.show_details(lines)
    end)
  end)
end

function Session:show_stack()
  self:ask('stackTrace', { threadId = self.thread, levels = MOST_FRAMES }, function(trace)
    local lines = vim.tbl_map(function(frame)
      return ('%s, line %d'):format(frame.name, frame.line)
    end, trace.stackFrames)
    if (trace.totalFrames or 0) > #lines then
      table.insert(lines, ('and %d more'):format(trace.totalFrames - #lines))
    end
    view.show_details(lines)
  end)
end

return Session
