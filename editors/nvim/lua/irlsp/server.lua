-- Requests to the server about the function at a window's cursor.
local M = {}

local CONTENT_MODIFIED = -32801
local ATTEMPTS = 5

---@class irlsp.Answer
---@field function string
---@field range lsp.Range

---@class irlsp.Remark
---@field kind 'done'|'missed'
---@field message string
---@field range lsp.Range

---@param message string
function M.warn(message)
  vim.notify('irlsp: ' .. message, vim.log.levels.WARN)
end

--- Says how to get the server, if the configured program cannot be run.
---@return string?
function M.missing()
  local command = vim.lsp.config.irlsp.cmd
  if type(command) == 'table' and vim.fn.executable(command[1]) == 0 then
    local advice = "Install it with `cargo install --path server` in irlsp's source folder, or see :help irlsp-settings"
    return ('cannot run `%s`. %s'):format(command[1], advice)
  end
end

---@param buffer integer
---@return vim.lsp.Client?
function M.client(buffer)
  return vim.lsp.get_clients({ name = 'irlsp', bufnr = buffer })[1]
end

--- JSON's null is `vim.NIL` in some versions of Neovim, and nil in others.
---@generic T
---@param value T
---@return T?
function M.optional(value)
  return value ~= vim.NIL and value or nil
end

--- Asks again if an edit overtakes the question. Returns a function that withdraws it.
---@param window integer
---@param method string without `irlsp/`
---@param options table
---@param on_answer fun(answer: any, client: vim.lsp.Client)
---@param on_refusal? fun(message: string) by default, a warning
---@return fun()
function M.ask(window, method, options, on_answer, on_refusal)
  local refuse = on_refusal or M.warn
  local buffer = vim.api.nvim_win_get_buf(window)
  local client = M.client(buffer)
  if not client then
    refuse(M.missing() or 'the server is not attached to this buffer')
    return function() end
  end
  local params = vim.tbl_extend('force', vim.lsp.util.make_position_params(window, client.offset_encoding), options)
  local withdrawn, pending = false, nil
  local function send(attempt)
    pending = select(
      2,
      client:request('irlsp/' .. method, params, function(failure, answer)
        pending = nil
        if withdrawn then
          return
        elseif not failure then
          on_answer(answer, client)
        elseif failure.code == CONTENT_MODIFIED and attempt < ATTEMPTS then
          send(attempt + 1)
        else
          refuse(failure.message)
        end
      end, buffer)
    )
  end
  send(1)
  return function()
    withdrawn = true
    if pending and client.requests[pending] and client.requests[pending].type == 'pending' then
      client:cancel_request(pending)
    end
  end
end

---@param client vim.lsp.Client
---@param settings table the settings to change
function M.configure(client, settings)
  client.settings = vim.tbl_deep_extend('force', client.settings, { irlsp = settings })
  client:notify('workspace/didChangeConfiguration', { settings = client.settings })
end

return M
