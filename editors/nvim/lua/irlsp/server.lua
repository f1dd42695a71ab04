-- Requests to the server.
local M = {}

local CONTENT_MODIFIED = -32801
local ATTEMPTS = 5
local COMPLETION_TIMEOUT_MS = 2000
local START_TIMEOUT_MS = 30000

---@class irlsp.Answer
---@field function string
---@field range lsp.Range

---@class irlsp.Remark
---@field kind 'done'|'missed'
---@field message string
---@field range lsp.Range

--- `broken` is the function's name, if the refusal is due to an error in it.
---@alias irlsp.OnRefusal fun(message: string, broken?: string)

---@param message string
function M.warn(message)
  vim.notify('irlsp: ' .. message, vim.log.levels.WARN)
end

--- The server's program, which is the debug adapter too.
---@return string
function M.program()
  local command = vim.lsp.config.irlsp.cmd
  return type(command) == 'table' and command[1] or 'irlsp'
end

---@param buffer integer
---@return string
function M.text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), '\n') .. '\n'
end

--- Calls back once, when a buffer is next changed, read again or closed.
---@param buffer integer
---@param callback fun()
function M.on_change(buffer, callback)
  local is_done = false
  local function once()
    if not is_done then
      is_done = true
      vim.schedule(callback)
    end
    -- That detaches.
    return true
  end
  vim.api.nvim_buf_attach(buffer, false, { on_lines = once, on_reload = once, on_detach = once })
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

--- The server for a file that need not be open. It is started if need be.
---@param path string
---@return vim.lsp.Client?
function M.start(path)
  local problem = M.missing()
  if problem then
    return M.warn(problem)
  end
  local config = vim.deepcopy(vim.lsp.config.irlsp)
  if type(config.root_dir) ~= 'string' then
    config.root_dir = vim.fs.root(path, config.root_markers)
  end
  local client = vim.lsp.get_client_by_id(vim.lsp.start(config, { attach = false }) or -1)
  local is_ready = client and vim.wait(START_TIMEOUT_MS, function()
    return client.initialized == true
  end, 5)
  return is_ready and client or M.warn('the server did not start')
end

--- Asks again if an edit overtakes the question. Returns a function that withdraws it.
---@param client vim.lsp.Client
---@param method string
---@param params table
---@param on_answer fun(answer: any, client: vim.lsp.Client)
---@param on_refusal? irlsp.OnRefusal by default, a warning
---@param buffer? integer whose edits must reach the server first
---@return fun()
function M.request(client, method, params, on_answer, on_refusal, buffer)
  local refuse = on_refusal or M.warn
  local withdrawn, pending = false, nil
  local function send(attempt)
    pending = select(
      2,
      client:request(method, params, function(failure, answer)
        pending = nil
        if withdrawn then
          return
        elseif not failure then
          on_answer(answer, client)
        elseif failure.code == CONTENT_MODIFIED and attempt < ATTEMPTS then
          send(attempt + 1)
        else
          refuse(failure.message, type(failure.data) == 'table' and failure.data['function'] or nil)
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

--- Asks about a buffer.
---@param buffer integer
---@param method string one of LSP's, or one of irlsp's without `irlsp/`
---@param options table
---@param on_answer fun(answer: any, client: vim.lsp.Client)
---@param on_refusal? irlsp.OnRefusal by default, a warning
---@return fun() withdraw
function M.ask_about(buffer, method, options, on_answer, on_refusal)
  local client, refuse = M.client(buffer), on_refusal or M.warn
  if not client then
    refuse(M.missing() or 'the server is not attached to this buffer')
    return function() end
  end
  local params = vim.tbl_extend('keep', options, { textDocument = vim.lsp.util.make_text_document_params(buffer) })
  return M.request(client, method:find('/') and method or 'irlsp/' .. method, params, on_answer, refuse, buffer)
end

---@param window integer
---@return lsp.Position
function M.cursor(window)
  local client = M.client(vim.api.nvim_win_get_buf(window))
  return vim.lsp.util.make_position_params(window, client and client.offset_encoding or 'utf-8').position
end

--- Asks about the place of a window's cursor.
---@param window integer
---@param method string
---@param options table
---@param on_answer fun(answer: any, client: vim.lsp.Client)
---@param on_refusal? irlsp.OnRefusal
---@return fun() withdraw
function M.ask(window, method, options, on_answer, on_refusal)
  options = vim.tbl_extend('keep', options, { position = M.cursor(window) })
  return M.ask_about(vim.api.nvim_win_get_buf(window), method, options, on_answer, on_refusal)
end

--- Asks about the cursor's place and waits, as completion must. Gives nil for a refusal, or if it takes too long.
---@param method string
---@return any
function M.ask_now(method)
  local answer, is_done
  local withdraw = M.ask(0, method, {}, function(result)
    answer, is_done = result, true
  end, function()
    is_done = true
  end)
  vim.wait(COMPLETION_TIMEOUT_MS, function()
    return is_done == true
  end, 5)
  withdraw()
  return answer
end

--- Runs a command of the server.
---@param buffer integer
---@param command string without `irlsp.server.`
---@param argument table
---@param on_result? fun(result: any)
---@param on_refusal? irlsp.OnRefusal
---@return fun() withdraw
function M.execute(buffer, command, argument, on_result, on_refusal)
  argument.textDocument = vim.lsp.util.make_text_document_params(buffer)
  local params = { command = 'irlsp.server.' .. command, arguments = { argument } }
  return M.ask_about(buffer, 'workspace/executeCommand', params, on_result or function() end, on_refusal)
end

--- Changes one setting, given the value in effect for the current buffer, which `irlsp.toml` may have set.
---@param section string
---@param key string
---@param change fun(value: any): any
---@param on_done? fun(value: any)
function M.switch(section, key, change, on_done)
  M.ask_about(vim.api.nvim_get_current_buf(), 'settings', {}, function(in_effect, client)
    local value = change(in_effect[section][key])
    M.configure(client, { [section] = { [key] = value } })
    if on_done then
      on_done(value)
    end
  end)
end

---@param client vim.lsp.Client
---@param settings table the settings to change
function M.configure(client, settings)
  client.settings = vim.tbl_deep_extend('force', client.settings, { irlsp = settings })
  client:notify('workspace/didChangeConfiguration', { settings = client.settings })
end

return M
