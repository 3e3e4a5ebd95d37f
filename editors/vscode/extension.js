const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

// By name and not by language, so that it works with any Terraform or OpenTofu extension, or with none.
const FILES = "**/*.{tf,tofu,tfvars,tf.json,tofu.json,tfvars.json,tftest.hcl,tofutest.hcl}";

let client;

exports.activate = () => {
  const server = { command: workspace.getConfiguration("tfmod").get("path"), args: ["lsp"] };
  client = new LanguageClient("tfmod", "tfmod", server, { documentSelector: [{ scheme: "file", pattern: FILES }] });
  return client.start();
};

exports.deactivate = () => client?.stop();
