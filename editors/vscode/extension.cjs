const { workspace } = require('vscode');
const { LanguageClient } = require('vscode-languageclient/node');

let client;

exports.activate = () => {
  const command = workspace.getConfiguration('netrule').get('path');
  const documentSelector = [{ language: 'netrule' }, { language: 'yaml', pattern: '**/templates/**' }];
  client = new LanguageClient('netrule', { command, args: ['lsp', '--stdio'] }, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();
