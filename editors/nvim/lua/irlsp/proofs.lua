-- The subcommands for a pair of `@src` and `@tgt`. The server shows its verdict and its counterexample by itself.
local debugger = require('irlsp.debug')
local scratch = require('irlsp.scratch')
local server = require('irlsp.server')

local M = {}

M.SIDES = { 'src', 'tgt' }

local DETAILS = 'irlsp://proof'
local MOST_HEIGHT = 12
--- After this long, the user is told how to end a proof.
local PATIENCE_MS = 400

---@alias irlsp.Side 'source'|'target'

---@class irlsp.PairProof
---@field source string
---@field target string
---@field side irlsp.Side the one at the cursor, or else the target
---@field summary string
---@field message string
---@field counterexample? {location: lsp.Location, harnesses?: table<irlsp.Side, string>, obstacle?: string}

---@type {withdraw: fun()}?
local waiting

--- Says whether there was a proof to wait for.
---@return boolean
function M.cancel()
  local request = waiting
  waiting = nil
  if request then
    request.withdraw()
    vim.notify('irlsp: no longer waiting for the proof')
  end
  return request ~= nil
end

---@param buffer integer
---@param position lsp.Position
---@param on_proof fun(proof: irlsp.PairProof, client: vim.lsp.Client)
local function with_verdict(buffer, position, on_proof)
  M.cancel()
  scratch.close(DETAILS)
  local request = {}
  waiting = request
  request.withdraw = server.ask_about(buffer, 'prove', { position = position }, function(proof, client)
    waiting = nil
    on_proof(proof, client)
  end, function(message)
    waiting = nil
    server.warn(message)
  end)
  -- After an edit the position may be in another pair.
  server.on_change(buffer, function()
    return waiting == request and M.cancel()
  end)
  vim.defer_fn(function()
    if waiting == request then
      vim.notify('irlsp: proving. `:Irlsp stop` ends the wait')
    end
  end, PATIENCE_MS)
end

--- Says the verdict. For a counterexample, goes to where the two part, and shows the inputs in a split.
---@param buffer integer
---@param position lsp.Position
function M.prove_at(buffer, position)
  with_verdict(buffer, position, function(proof, client)
    local counterexample = server.optional(proof.counterexample)
    if not counterexample then
      return vim.notify('irlsp: ' .. scratch.one_line(proof.message))
    elseif buffer == vim.api.nvim_get_current_buf() then
      vim.lsp.util.show_document(counterexample.location, client.offset_encoding)
    end
    local lines = vim.tbl_map(scratch.one_line, scratch.lines(proof.message))
    local side, window = scratch.open(DETAILS, 'text', { split = 'below', height = math.min(#lines + 1, MOST_HEIGHT) })
    scratch.fill(side, lines)
    vim.wo[window].wrap = true
    scratch.mark_when_stale(window, buffer)
  end)
end

function M.prove()
  M.prove_at(vim.api.nvim_get_current_buf(), server.cursor(0))
end

---@param buffer integer
---@param position lsp.Position
---@param side? irlsp.Side
function M.step_through_at(buffer, position, side)
  with_verdict(buffer, position, function(proof)
    local counterexample, chosen = server.optional(proof.counterexample), side or proof.side
    if not counterexample then
      server.warn('there is no counterexample: ' .. scratch.one_line(proof.summary))
    elseif not server.optional(counterexample.harnesses) then
      server.warn(counterexample.obstacle)
    else
      debugger.start(buffer, proof[chosen], {}, counterexample.harnesses[chosen])
    end
  end)
end

---@param word? string one of `SIDES`
function M.step_through(word)
  local side = ({ src = 'source', tgt = 'target' })[word]
  if word and not side then
    return server.warn(':Irlsp counterexample takes src or tgt')
  end
  M.step_through_at(vim.api.nvim_get_current_buf(), server.cursor(0), side)
end

function M.compare()
  local buffer, tick = vim.api.nvim_get_current_buf(), vim.b.changedtick
  server.ask(0, 'compare', {}, function(answer, client)
    if not vim.api.nvim_buf_is_loaded(buffer) or vim.b[buffer].changedtick ~= tick then
      return server.warn('the text has changed, so nothing was copied')
    end
    vim.lsp.util.apply_workspace_edit(answer.edit, client.offset_encoding)
    if buffer == vim.api.nvim_get_current_buf() then
      vim.fn.cursor(answer.targetLine + 1, 1)
    end
  end)
end

return M
