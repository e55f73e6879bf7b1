/** The built language server, and a client that edits files of its own. */
import { spawn } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { TextDocument } from 'vscode-languageserver-textdocument';
import node from 'vscode-languageserver/node.js';
import { NETRULE } from './command.js';

export async function startEditor() {
  const server = spawn(process.execPath, [NETRULE, 'lsp', '--stdio', `--clientProcessId=${process.pid}`], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const connection = node.createMessageConnection(server.stdout, server.stdin);
  const waiting = new Map();
  connection.onNotification('textDocument/publishDiagnostics', ({ uri, diagnostics }) =>
    waiting.get(uri)?.(diagnostics),
  );
  connection.listen();
  await connection.sendRequest('initialize', { processId: process.pid, rootUri: null, capabilities: {} });
  const versions = new Map();

  /** Gives the file this text, without saving it, and returns its diagnostics. */
  function type(path, text) {
    const uri = pathToFileURL(path).href;
    const version = versions.set(uri, (versions.get(uri) ?? 0) + 1).get(uri);
    const textDocument = { uri, version, languageId: 'netrule', text };
    const [method, more] = version === 1 ? ['didOpen'] : ['didChange', { contentChanges: [{ text }] }];
    connection.sendNotification(`textDocument/${method}`, { textDocument, ...more });
    return new Promise((resolve) => waiting.set(uri, resolve));
  }

  return {
    type,
    /** `marked` is the file's text, with `|` at the cursor. */
    async ask(method, path, marked) {
      const text = marked.replace('|', '');
      await type(path, text);
      const position = TextDocument.create('', '', 0, text).positionAt(marked.indexOf('|'));
      return connection.sendRequest(`textDocument/${method}`, {
        textDocument: { uri: pathToFileURL(path).href },
        position,
      });
    },
    stop() {
      connection.dispose();
      server.kill();
    },
  };
}
