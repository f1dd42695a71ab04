-- From an instruction to its source line, and back.
local scratch = require('irlsp.scratch')
local server = require('irlsp.server')

local M = {}

---@class irlsp.Destination
---@field label string
---@field location lsp.Location
---@field encoding string

--- Goes to the only destination, or to the one that the user picks.
---@param destinations irlsp.Destination[]
---@param prompt string
local function go_to_one_of(destinations, prompt)
  local function go(destination)
    if destination then
      vim.lsp.util.show_document(destination.location, destination.encoding, { reuse_win = true })
    end
  end
  if #destinations == 1 then
    return go(destinations[1])
  end
  vim.ui.select(destinations, {
    prompt = prompt,
    format_item = function(destination)
      return scratch.one_line(destination.label)
    end,
  }, go)
end

function M.go_to_source()
  server.ask(0, 'textDocument/declaration', {}, function(frames, client)
    local destinations, encoding = {}, client.offset_encoding
    for depth, frame in ipairs(server.optional(frames) or {}) do
      local item = vim.lsp.util.locations_to_items({ frame }, encoding)[1]
      local label = ('%s:%d: %s'):format(vim.fs.basename(item.filename), item.lnum, vim.trim(item.text))
      destinations[depth] =
        { label = depth > 1 and 'inlined at ' .. label or label, location = frame, encoding = encoding }
    end
    if #destinations == 0 then
      return server.warn('this line has no debug location, or its source is not here: see :help irlsp-remap')
    end
    go_to_one_of(destinations, 'The inline stack, innermost first')
  end)
end

--- The IR may be in another project than its source, so every running server is asked.
function M.find_ir()
  local path, line = vim.api.nvim_buf_get_name(0), vim.fn.line('.')
  if path == '' or vim.bo.filetype == 'llvm' then
    return server.warn('put the cursor on a line of a source file first')
  elseif not server.start(path) then
    return
  end
  local where = ('%s:%d'):format(vim.fs.basename(path), line)
  local clients, destinations, seen, refusal = vim.lsp.get_clients({ name = 'irlsp' }), {}, {}, nil
  local waiting = #clients
  local function finish(message)
    waiting, refusal = waiting - 1, message or refusal
    if waiting == 0 and #destinations > 0 then
      go_to_one_of(destinations, 'IR for ' .. where)
    elseif waiting == 0 then
      server.warn(refusal or ('found no IR for %s. It needs debug information, as from -g'):format(where))
    end
  end
  local function collect(answer, client)
    for _, place in ipairs(answer.places) do
      local key = place.location.uri .. ':' .. place.location.range.start.line
      if not seen[key] then
        seen[key] = true
        local label = ('%s%s: %s'):format(place['function'], place.inlined and ' (inlined)' or '', vim.trim(place.text))
        table.insert(destinations, { label = label, location = place.location, encoding = client.offset_encoding })
      end
    end
    finish()
  end
  for _, client in ipairs(clients) do
    server.request(client, 'irlsp/findSourceLine', { uri = vim.uri_from_fname(path), line = line - 1 }, collect, finish)
  end
end

return M
