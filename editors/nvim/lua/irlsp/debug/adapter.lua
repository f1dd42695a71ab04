-- The process of `irlsp dap`, and the messages of the Debug Adapter Protocol.
local server = require('irlsp.server')

--- How long the process has to end by itself.
local GRACE_MS = 1000

---@class irlsp.Adapter
---@field private process vim.SystemObj
---@field private sent integer
---@field private waiting table<integer, fun(response: table)>
---@field private is_closed boolean
local Adapter = {}
Adapter.__index = Adapter

--- Gives a function that takes bytes as they come, and calls back with each whole message.
---@param on_message fun(message: table)
---@return fun(bytes: string)
local function reader(on_message)
  local unread = ''
  return function(bytes)
    unread = unread .. bytes
    local start = 1
    while true do
      local _, last, length = unread:find('^Content%-Length: (%d+)\r\n\r\n', start)
      if not last or #unread < last + tonumber(length) then
        break
      end
      start = last + tonumber(length) + 1
      on_message(vim.json.decode(unread:sub(last + 1, start - 1), { luanil = { object = true } }))
    end
    unread = unread:sub(start)
  end
end

--- Nothing is called back once the adapter is closed.
---@param on_event fun(event: string, body: table)
---@param on_exit fun(errors: string)
---@return irlsp.Adapter
function Adapter.start(on_event, on_exit)
  local self = setmetatable({ sent = 0, waiting = {}, is_closed = false }, Adapter)
  local read = reader(function(message)
    if self.is_closed then
      return
    elseif message.type == 'event' then
      on_event(message.event, message.body or {})
    elseif self.waiting[message.request_seq] then
      local respond = self.waiting[message.request_seq]
      self.waiting[message.request_seq] = nil
      respond(message)
    end
  end)
  local options = {
    stdin = true,
    stdout = vim.schedule_wrap(function(_, bytes)
      read(not self.is_closed and bytes or '')
    end),
  }
  self.process = vim.system(
    { server.program(), 'dap' },
    options,
    vim.schedule_wrap(function(ended)
      if not self.is_closed then
        self.is_closed = true
        on_exit(vim.trim(ended.stderr or ''))
      end
    end)
  )
  return self
end

---@param command string
---@param arguments table
---@param on_answer? fun(body: table)
---@param on_refusal? fun(message: string) by default, a warning
function Adapter:request(command, arguments, on_answer, on_refusal)
  if self.is_closed or self.process:is_closing() then
    return
  end
  self.sent = self.sent + 1
  self.waiting[self.sent] = function(response)
    if not response.success then
      local refuse = on_refusal or server.warn
      refuse(response.message or command .. ' failed')
    elseif on_answer then
      on_answer(response.body or {})
    end
  end
  arguments = next(arguments) and arguments or vim.empty_dict()
  local text = vim.json.encode({ seq = self.sent, type = 'request', command = command, arguments = arguments })
  self.process:write(('Content-Length: %d\r\n\r\n'):format(#text) .. text)
end

function Adapter:close()
  self:request('disconnect', {})
  self.is_closed = true
  vim.defer_fn(function()
    if not self.process:is_closing() then
      self.process:kill('sigkill')
    end
  end, GRACE_MS)
end

return Adapter
