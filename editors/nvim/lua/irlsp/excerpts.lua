-- Single functions of a file on disk, as read-only buffers.
local scratch = require('irlsp.scratch')
local server = require('irlsp.server')

local M = {}

--- The server may have to read the file first.
local READ_TIMEOUT_MS = 60000
local POLL_MS = 1000
local HUGE_BYTES = 20 * 2 ^ 20
local HUGE_LINES = 300000

--- The file that an excerpt is of. Its name is `irlsp-excerpt:/FILE/KEY/TITLE.ll`.
---@param name string
---@return string?
local function file_of(name)
  local path = name:match('^irlsp%-excerpt:(.*)/[^/]*/[^/]*$')
  return path and vim.uri_to_fname('file://' .. path)
end

--- A compiler may write the file again. The watch ends when the buffer is unloaded, as it also is to be read anew.
---@param buffer integer
---@param client vim.lsp.Client
local function follow_file(buffer, client)
  local uri, poll = vim.api.nvim_buf_get_name(buffer), assert(vim.uv.new_fs_poll())
  local function show(text)
    if vim.api.nvim_buf_is_loaded(buffer) then
      scratch.fill(buffer, scratch.lines(text))
      vim.bo[buffer].modified = false
    end
  end
  local function reload()
    server.request(client, 'irlsp/excerpt', { uri = uri }, function(answer)
      show(answer.text)
    end, function(message)
      show('; ' .. scratch.one_line(message))
    end)
  end
  poll:start(assert(file_of(uri)), POLL_MS, vim.schedule_wrap(reload))
  vim.api.nvim_create_autocmd('BufUnload', {
    buffer = buffer,
    once = true,
    callback = function()
      poll:close()
    end,
  })
end

--- Fills the buffer of an excerpt. Whoever loads a buffer expects its text at once, so this waits.
---@param buffer integer
function M.read(buffer)
  local uri, options = vim.api.nvim_buf_get_name(buffer), vim.bo[buffer]
  options.buftype, options.swapfile, options.modifiable = 'nowrite', false, false
  local client = server.client(buffer) or server.start(file_of(uri) or '.')
  if not client then
    return
  end
  local response = client:request_sync('irlsp/excerpt', { uri = uri }, READ_TIMEOUT_MS, buffer)
  if not response or response.err then
    return server.warn(response and response.err.message or 'the server did not answer')
  end
  scratch.fill(buffer, scratch.lines(response.result.text))
  options.modified, options.filetype = false, 'llvm'
  vim.lsp.buf_attach_client(buffer, client.id)
  follow_file(buffer, client)
end

---@param path string
local function choose_function(path)
  local client, name = server.start(path), vim.fs.basename(path)
  if not client then
    return
  end
  server.request(client, 'irlsp/fileFunctions', { uri = vim.uri_from_fname(path) }, function(answer)
    if #answer.functions == 0 then
      return server.warn(name .. ' defines no function')
    end
    vim.ui.select(answer.functions, {
      prompt = 'Open a function from ' .. name,
      format_item = function(entry)
        return ('%s (%d %s)'):format(scratch.one_line(entry.title), entry.lines, entry.lines == 1 and 'line' or 'lines')
      end,
    }, function(entry)
      if entry then
        vim.lsp.util.show_document({ uri = entry.uri }, client.offset_encoding)
        -- Below the comments, so that the views find the function at the cursor.
        vim.fn.search([[^\s*define\>]], 'cw')
      end
    end)
  end)
end

---@param file? string by default this buffer's, or if that is no IR, one that the user names
function M.open(file)
  local name = vim.api.nvim_buf_get_name(0)
  if file then
    choose_function(vim.fs.abspath(vim.fs.normalize(file)))
  elseif file_of(name) or vim.bo.filetype == 'llvm' and vim.uv.fs_stat(name) then
    choose_function(file_of(name) or name)
  else
    vim.ui.input({ prompt = 'Open a function from: ', completion = 'file' }, function(typed)
      if typed and typed ~= '' then
        M.open(typed)
      end
    end)
  end
end

---@param lead string
---@return string[]
function M.files(lead)
  return vim.tbl_map(
    function(path)
      return (path:gsub(' ', '\\ '))
    end,
    vim.tbl_filter(function(path)
      return vim.endswith(path, '.ll') or vim.endswith(path, '/')
    end, vim.fn.getcompletion(lead, 'file'))
  )
end

---@type table<string, true>
local noticed = {}

--- Mentions `:Irlsp open`, once for each huge file.
---@param buffer integer
function M.notice_if_huge(buffer)
  local name, lines = vim.api.nvim_buf_get_name(buffer), vim.api.nvim_buf_line_count(buffer)
  if not noticed[name] and (lines > HUGE_LINES or vim.api.nvim_buf_get_offset(buffer, lines) > HUGE_BYTES) then
    noticed[name] = true
    vim.notify('irlsp: this file is huge. :Irlsp open shows one function at a time')
  end
end

return M
