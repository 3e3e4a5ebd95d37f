-- One session in Neovim, through its own commands. `neovim.rs` lays out the files and checks what is saved.

local function await(what, is_done)
  assert(vim.wait(120000, is_done, 10), "waited in vain for " .. what)
end

local function edit(path)
  vim.cmd.edit(path)
  await("the server to attach to " .. path, function()
    return #vim.lsp.get_clients({ bufnr = 0, name = "tfmod" }) == 1
  end)
  return vim.api.nvim_get_current_buf()
end

local function go_to(pattern)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(pattern, "c") > 0, "no " .. pattern)
end

local function await_diagnostics(buffer, count)
  await(count .. " diagnostics", function()
    return #vim.diagnostic.get(buffer) == count
  end)
  return vim.diagnostic.get(buffer)
end

local function text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n")
end

-- A diagnostic behind an emoji in a CRLF file, and its quick fix.
local zones = edit("zones.tf")
local found = await_diagnostics(zones, 1)[1]
local marked = vim.api.nvim_buf_get_text(zones, found.lnum, found.col, found.end_lnum, found.end_col, {})[1]
assert(found.code == "invalid-for-each" and marked == '["a", "b"]', vim.inspect(found))
go_to("for_each")
vim.lsp.buf.code_action({
  apply = true,
  filter = function(action)
    return action.isPreferred
  end,
})
await_diagnostics(zones, 0)

-- "Fix all", whose edit is resolved late.
vim.cmd.undo()
await_diagnostics(zones, 1)
vim.lsp.buf.code_action({ apply = true, context = { only = { "source.fixAll" }, diagnostics = {} } })
await_diagnostics(zones, 0)

go_to("zone")
vim.lsp.buf.rename("area")
await("a moved block", function()
  return text(zones):find("moved {")
end)

-- An unsaved edit of a var file breaks another file, and a second mends it.
local main = edit("main.tf")
local values = edit("prod.tfvars")
vim.cmd([[s/, 2//]])
assert(await_diagnostics(main, 1)[1].message:find("prod.tfvars"))
vim.cmd([[s/1/1, 3/]])
await_diagnostics(main, 0)

vim.cmd.buffer(main)
go_to([[sizes\[]])
vim.lsp.buf.hover()
await("a hover", function()
  return vim.b[main].lsp_floating_preview
end)
local hover = text(vim.api.nvim_win_get_buf(vim.b[main].lsp_floating_preview))
assert(hover:find("list(number)", 1, true) and hover:find("[1, 3]", 1, true), hover)

vim.lsp.buf.rename("gigabytes")
await("the var file to follow", function()
  return text(values):find("gigabytes")
end)

assert(vim.fn.readfile("prod.tfvars")[1] == "sizes = [1, 2]", "the server wrote to the disk")
vim.cmd.wall()
